#pragma once

#include "engine/model/result.h"

#include <filesystem>
#include <functional>

namespace fragscope {

// Paths travel through the program as UTF-8 text, which on Windows is not what std::filesystem assumes.
std::string toUtf8(const std::filesystem::path& path);
std::filesystem::path pathFromUtf8(std::string_view text);

/// False if either does not exist.
bool isSameFile(std::string_view one, std::string_view other);

/// Has `write` make a new file beside `path`, then renames it into place. On failure `path` is as it was, and the
/// error is `write`'s, which should be a bare cause such as "the disk is full", set in a sentence.
Result<void> replaceFile(const std::filesystem::path& path,
                         const std::function<Result<void>(const std::filesystem::path& temporary)>& write);

/// Fails as replaceFile() would if it could not write there, and changes nothing.
Result<void> checkReplaceable(const std::filesystem::path& path);

/// After a capture file was replaced: what SQLite kept beside the old one would be taken for the new one's.
void removeLogOf(const std::filesystem::path& path);

} // namespace fragscope

#pragma once

#include "engine/model/result.h"

#include <filesystem>
#include <functional>

namespace fragscope {

// Paths travel through the program as UTF-8 text, which on Windows is not what std::filesystem assumes.
std::string toUtf8(const std::filesystem::path& path);
std::filesystem::path pathFromUtf8(std::string_view text);

/// Has `write` make a new file beside `path`, then renames it into place. On failure `path` is as it was, and the
/// error is `write`'s, which should be a bare cause such as "the disk is full", set in a sentence.
Result<void> replaceFile(const std::filesystem::path& path,
                         const std::function<Result<void>(const std::filesystem::path& temporary)>& write);

} // namespace fragscope

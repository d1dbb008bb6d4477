#pragma once

#include <filesystem>
#include <string>

namespace fragscope {

// Paths travel through the program as UTF-8 text, which on Windows is not what std::filesystem assumes.
std::string toUtf8(const std::filesystem::path& path);
std::filesystem::path pathFromUtf8(std::string_view text);

/// False if either file does not exist.
bool isSameFile(std::string_view one, std::string_view other);

/// Whether the path is absolute and does not start with two slashes, which Windows would look up on the network. Ask
/// this before touching a path that comes from a target or a file.
bool isLocalPath(std::string_view path);

} // namespace fragscope

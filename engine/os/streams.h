#pragma once

#include "engine/base/byte_source.h"
#include "engine/base/result.h"

#include <filesystem>
#include <fstream>
#include <functional>

namespace fragscope {

Result<std::ifstream> openToRead(const std::filesystem::path& path);

/// The bytes of a regular file, which stays open for as long as the source or a copy lives. Empty for anything else,
/// such as a pipe or a file in /proc. For use by one thread at a time.
ByteSource bytesOfFile(const std::filesystem::path& path);

/// Meant for OutputFile::replace(). The error message is only the system's reason, without the path.
Result<void> writeFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// Returns fewer than `count` bytes at the end of the stream.
std::string readUpTo(std::istream& stream, std::size_t count);

/// The first `count` bytes of a file. Empty if the file cannot be read.
std::string headOf(const std::filesystem::path& path, std::size_t count);

/// Reads the rest of standard input or a pipe, and appends it to `start`, which was already read. Fails above 1 GiB.
Result<std::string> readRest(std::istream& stream, std::string start, std::string_view name);

} // namespace fragscope

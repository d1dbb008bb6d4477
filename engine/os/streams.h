#pragma once

#include "engine/base/result.h"

#include <filesystem>
#include <fstream>
#include <functional>

namespace fragscope {

Result<std::ifstream> openToRead(const std::filesystem::path& path);

/// For OutputFile::replace(): its error is a bare cause.
Result<void> writeFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// Fewer bytes at the end of the stream.
std::string readUpTo(std::istream& stream, std::size_t count);

/// The first bytes of a file. None if it cannot be read.
std::string headOf(const std::filesystem::path& path, std::size_t count);

/// For standard input and pipes: `start`, which was read already, and the rest, up to 1 GiB.
Result<std::string> readRest(std::istream& stream, std::string start, std::string_view name);

} // namespace fragscope

#pragma once

#include "engine/source/source.h"

namespace fragscope {

// Both functions detect the kind of file from its content, and return all of its entries.

/// `path` is "-" for standard input.
Result<Source> readFileOrInput(const std::string& path, const SourceOptions& options, Progress& progress);
Result<Source> readBytes(std::string_view bytes, const std::string& name, const SourceOptions& options,
                         Progress& progress);

} // namespace fragscope

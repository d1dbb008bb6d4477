#pragma once

#include "engine/model/frame.h"

namespace fragscope {

/// The file's name in lower case, by which the loader's path and the map's can be matched.
std::string moduleName(std::string_view path);

/// Whether it is the language's, the allocator's or the C library's, wherever it was compiled into.
bool isRuntime(const Frame& frame);

} // namespace fragscope

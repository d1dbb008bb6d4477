#pragma once

#include "engine/model/frame.h"

namespace fragscope {

/// The file name in lower case, for matching a path from the loader with one from the capture.
std::string moduleName(std::string_view path);

/// Whether the frame is code of the language's runtime, the allocator or the C library, in whichever module.
bool isRuntime(const Frame& frame);

} // namespace fragscope

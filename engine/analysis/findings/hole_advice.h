#pragma once

#include "engine/model/heap.h"

namespace fragscope {

/// How this program can make the allocator give back its returnable memory.
std::string howToRelease(const Capture& capture, AllocatorName allocator);

/// How to avoid pinned memory. `isPinnedByBlocks` is false if glibc keeps it at the top of its thread arenas.
std::string howToUnpin(const Capture& capture, AllocatorName allocator, bool isPinnedByBlocks);

} // namespace fragscope

#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

// glibc's malloc maps memory by calls that no preloaded library sees. These read what it did from the block's header
// and from the break, and note it under the call that led to it. With another allocator they do nothing, as its
// mappings come through the hooked mmap.

void detectGlibc();
void noteMappingBehind(Call call, const void* block, Caller from);
/// Before the block is freed or moved. True if it has a mapping of its own, which is noted as unmapped.
bool noteUnmappingBehind(Call call, const void* block, Caller from);
/// Notes any move since the last look.
void noteBreak(Call call, Caller from);

inline constinit std::atomic<bool> roundsRequests = false;
HeapMode setLowFrag(bool on);

} // namespace fragscope::hook

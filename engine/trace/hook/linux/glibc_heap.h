#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

// glibc's malloc maps memory by calls that no preloaded library sees. These functions infer those mappings from the
// heap block's header and from the program break, and report them under the call that caused them. With another
// allocator they do nothing, as its mappings come through the hooked mmap.

void detectGlibc();
void noteMappingBehind(Call call, const void* block, Caller from);
/// Call this before the block is freed or moved. If the block has a mapping of its own, it reports that mapping as
/// unmapped and returns true.
bool noteUnmappingBehind(Call call, const void* block, Caller from);
/// Reports any move of the program break since the last check.
void noteBreak(Call call, Caller from);

inline constinit std::atomic<bool> roundsRequests = false;
HeapMode setLowFrag(bool on);

} // namespace fragscope::hook

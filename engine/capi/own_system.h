#pragma once

#include "engine/model/process.h"

/// What the library needs of the system in order to keep out of its host's memory.
namespace fragscope::capi {

/// Writable pages that the system never merges with the host's. Null if there are none to be had.
std::byte* mapOwnPages(std::size_t size);
void unmapOwnPages(std::byte* start, std::size_t size);

/// Runs `work(argument)` on the library's stack, so that the caller's gains no pages. For one thread at a time.
/// False if there is no memory for the stack.
bool runOnOwnStack(void (*work)(void*), void* argument);

Pid ownPid();

} // namespace fragscope::capi

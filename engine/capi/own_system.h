#pragma once

#include "engine/model/process.h"

/// The system functions that the library needs in order to keep out of its host's memory.
namespace fragscope::capi {

/// Maps writable pages that the system never merges with the host's mappings. Returns null on failure.
std::byte* mapOwnPages(std::size_t size);
void unmapOwnPages(std::byte* start, std::size_t size);

/// Runs `work(argument)` on the library's stack, so that the caller's stack gains no pages. It is not thread-safe.
/// Returns false if there is no memory for the stack.
bool runOnOwnStack(void (*work)(void*), void* argument);

Pid ownPid();

} // namespace fragscope::capi

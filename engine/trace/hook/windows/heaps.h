#pragma once

#include <windows.h>

#include <cstddef>

namespace fragscope::hook {

/// For every heap, now and as each is made.
void useLowFragEverywhere();

void adoptHeap(HANDLE heap);
void dropHeap(HANDLE heap);
/// Tells the tracer the real mode of each. Windows may switch a heap by itself as it is used.
void reportHeaps();

/// What to ask of the heap for a request.
std::size_t granted(HANDLE heap, std::size_t size);

} // namespace fragscope::hook

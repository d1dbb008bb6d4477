#pragma once

#include <windows.h>

#include <cstddef>

namespace fragscope::hook {

/// Applies to the existing heaps and to each that is created later.
void useLowFragEverywhere();

void adoptHeap(HANDLE heap);
void dropHeap(HANDLE heap);
/// Tells the tracer the real mode of each heap. Windows may switch a heap's mode by itself as it is used.
void reportHeaps();

/// The size to ask the heap for: `size`, rounded to its class if this heap's requests are rounded.
std::size_t granted(HANDLE heap, std::size_t size);

} // namespace fragscope::hook

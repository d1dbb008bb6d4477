#pragma once

#include "engine/base/result.h"
#include "engine/heap/heap_target.h"
#include "engine/heap/leak_check.h"

namespace fragscope {

/// Reads the heaps of a process once. It fails only if it is cancelled: what cannot be read is recorded in the Heap.
/// `earlier` is the result of the previous pass over a running process, if there was one.
Result<Heap> readHeap(const HeapTarget& target, LeakCheck leaks, const Heap* earlier = nullptr);

/// The capture with this heap in it.
Result<CapturePtr> withHeap(CapturePtr capture, Heap heap);

} // namespace fragscope

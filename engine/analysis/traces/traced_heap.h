#pragma once

#include "engine/analysis/traces/replay.h"
#include "engine/model/heap.h"

namespace fragscope {

/// One stretch of a heap's memory, and the live blocks that start in it.
struct HeapStretch {
    Range range;
    std::span<const HeapBlock> blocks;
    /// The heap's handle on Windows, and otherwise 0.
    Address handle = 0;
};

/// A traced heap in the model that read heaps have. The stretches are in address order. A trace knows the sizes that
/// were asked for, so here the allocator's headers and rounding count as free.
Heap tracedHeap(std::span<const HeapStretch> stretches, const TraceInfo& info, const Capture& capture);

} // namespace fragscope

#pragma once

#include "engine/heap/leaks.h"
#include "engine/heap/tally.h"

namespace fragscope {

/// What the reader of one allocator hands to the code that all allocators share.
struct AllocatorReading {
    /// Its allocators, arenas, spans, kinds and breaks are filled in, but none of its sums.
    Heap heap;
    BlockTable blocks;
    PointerRules pointers;
    ReturnRule returns;
};

} // namespace fragscope

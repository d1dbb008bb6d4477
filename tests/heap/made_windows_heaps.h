#pragma once

#include "tests/heap/heap_image.h"

namespace fragscope::test {

/// Windows heaps, laid out by hand from the published structures. They show that the reader follows those layouts, and
/// are no evidence that Windows does.
struct MadeWindowsHeaps {
    static constexpr Address ntHeap = 0x100000;
    static constexpr Address segmentHeap = 0x400000;
    /// The NT heap has two segments and a large block. One internal block holds the Low Fragmentation Heap's.
    static constexpr Bytes held = (32 + 16 + 64) * kibibyte;
    static constexpr Bytes smallSize = 48;
    static constexpr Bytes smallCount = 90;
    static constexpr Bytes smallInUse = 30;
    static constexpr Bytes plainFree = 8 * kibibyte;
    static constexpr Bytes heldBySegmentHeap = 5 * heapPageSize;

    /// `miscount` is added to the NT heap's own count of free bytes.
    static HeapImage image(Bytes word, bool isWindows7 = false, Bytes miscount = 0);
};

} // namespace fragscope::test

#pragma once

#include "engine/analysis/space/placement.h"
#include "engine/base/result.h"
#include "engine/model/capture.h"

namespace fragscope {

struct FreeBlock {
    Range range;
    /// The largest request that the system would place in this block that names no address.
    Range usable;
    /// The bytes that no such request can get.
    Bytes unusable = 0;
};

/// For answers that would be wrong if some unknown space were free.
Result<void> requireKnownFreeSpace(const Capture& capture);

/// `range` as a gap, with what lies above it.
Gap gapAt(const Capture& capture, Range range);

/// `region` must be free.
FreeBlock freeBlockAt(const Capture& capture, std::size_t region);

/// Largest first.
std::vector<FreeBlock> freeBlocksOf(const Capture& capture);

/// The free blocks of at least `from` bytes, and fewer than the next class starts at.
struct SizeClass {
    Bytes from = 0;
    std::size_t count = 0;
    Bytes total = 0;
};

/// Classes a factor of four apart from one page up, with a last one for all that is past 4 GiB.
std::vector<SizeClass> sizeHistogram(std::span<const FreeBlock> blocks, const Limits& limits);

} // namespace fragscope

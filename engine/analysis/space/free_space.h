#pragma once

#include "engine/analysis/space/placement.h"
#include "engine/base/result.h"
#include "engine/model/capture.h"
#include "engine/model/size_class.h"

namespace fragscope {

struct FreeBlock {
    Range range;
    /// The largest part of this block that a request can get when the system chooses the address.
    Range usable;
    /// The bytes that no such request can get.
    Bytes unusable = 0;
};

/// Fails if any space is unknown. Call it before giving an answer that would be wrong if that space were free.
Result<void> requireKnownFreeSpace(const Capture& capture);

/// Makes a Gap of `range`, noting whether the region above it grows down.
Gap gapAt(const Capture& capture, Range range);

/// `region` must be free.
FreeBlock freeBlockAt(const Capture& capture, std::size_t region);

/// Largest first.
std::vector<FreeBlock> freeBlocksOf(const Capture& capture);

/// The first class starts at one page, and each next one at four times that size. The last takes all blocks past 4 GiB.
std::vector<SizeClass> sizeHistogram(std::span<const FreeBlock> blocks, const Limits& limits);

} // namespace fragscope

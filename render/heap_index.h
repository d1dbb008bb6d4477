#pragma once

#include "engine/base/range.h"

#include <optional>

namespace fragscope {

/// What a cell holds of a traced heap.
struct HeapMix {
    /// Of 255, and at least 1 if any of it is live.
    std::uint8_t liveShare = 0;
    /// A block that is several cells long begins in it.
    bool startsBlock = false;
};

/// A heap's live blocks, indexed so that a range costs the same however many it holds.
class HeapIndex {
public:
    /// `blocks` are in address order and apart.
    HeapIndex(RangeSet held, std::vector<Range> blocks);

    /// Nothing unless a heap holds most of the range.
    std::optional<HeapMix> mixIn(Range range) const;

private:
    RangeSet held_;
    std::vector<Range> blocks_;
    /// The live bytes before each block, and at the end.
    std::vector<Bytes> before_{0};
};

} // namespace fragscope

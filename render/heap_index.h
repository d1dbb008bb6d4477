#pragma once

#include "engine/base/range.h"

#include <optional>

namespace fragscope {

/// The part of a traced heap that lies in one cell.
struct HeapMix {
    /// The share of live bytes, out of 255. It is at least 1 if any byte is live.
    std::uint8_t liveShare = 0;
    /// True if a heap block that is several cells long begins in this cell.
    bool startsBlock = false;
};

/// A heap's live blocks, indexed so that the cost of a query does not depend on how many blocks the range holds.
class HeapIndex {
public:
    /// `blocks` are in address order and do not overlap.
    HeapIndex(RangeSet held, std::vector<Range> blocks);

    /// Returns nullopt unless a heap holds most of the range.
    std::optional<HeapMix> mixIn(Range range) const;

private:
    RangeSet held_;
    std::vector<Range> blocks_;
    /// Prefix sums: the live bytes before each block, and then the total.
    std::vector<Bytes> before_{0};
};

} // namespace fragscope

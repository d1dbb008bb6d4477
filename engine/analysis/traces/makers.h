#pragma once

#include "engine/analysis/traces/moment.h"

namespace fragscope {

/// Linux merges neighbouring mappings, so a region may have several makers. This is the part around `address` that one
/// call made, or that no call which the hook saw did.
Range tracedRangeAt(const TracedMoment& moment, Address address);

/// Who made a set of addresses.
struct Makers {
    /// The different ones, in no order.
    std::vector<StackId> stacks;
    /// The bytes that none of them made.
    Bytes rest = 0;
};

/// Those of the heap's live blocks if the addresses are all in such blocks, and otherwise those of the mappings.
Makers makersOf(const TracedMoment& moment, const RangeSet& addresses);

} // namespace fragscope

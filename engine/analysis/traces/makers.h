#pragma once

#include "engine/analysis/traces/moment.h"

namespace fragscope {

/// The part of the region around `address` that one call mapped, or that is unattributed. Linux merges neighbouring
/// mappings, so one region may come from several calls.
Range tracedRangeAt(const TracedMoment& moment, Address address);

/// The call stacks that allocated a set of addresses.
struct Makers {
    /// The distinct stacks, in no particular order.
    std::vector<StackId> stacks;
    /// The unattributed bytes.
    Bytes rest = 0;
};

/// The stacks of the live blocks that touch the addresses or, if the heap was not traced, of the mappings.
std::vector<StackId> stacksWithin(const TracedMoment& moment, const RangeSet& addresses);

/// Uses the stacks of the live heap blocks if those cover all the addresses, and otherwise the stacks of the mappings.
Makers makersOf(const TracedMoment& moment, const RangeSet& addresses);

} // namespace fragscope

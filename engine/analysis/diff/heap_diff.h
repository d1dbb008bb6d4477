#pragma once

#include "engine/analysis/traces/moment.h"

namespace fragscope {

/// How much a kind, or a call site, has in use on each side.
struct HeapChange {
    std::string name;
    BlockSums before;
    BlockSums after;

    std::int64_t delta() const { return static_cast<std::int64_t>(after.live - before.live); }
};

struct HeapDiff {
    HeapPtr before;
    HeapPtr after;
    std::int64_t liveDelta = 0;
    std::int64_t freeDelta = 0;
    /// The change in the free bytes that take up RAM, if both sides know them.
    std::optional<std::int64_t> freeInRamDelta;
    /// These list only what changed, with the largest gain first. Call sites need a trace on both sides.
    std::vector<HeapChange> kinds;
    std::vector<HeapChange> callSites;
};

/// Nothing unless both sides have heaps with the same basis: a trace and a read heap count a block's size differently.
std::optional<HeapDiff> diffHeaps(const Capture& before, const TracedMoment* tracedBefore, const Capture& after,
                                  const TracedMoment* tracedAfter);

/// What each call site gained or lost, the largest gain first: in live blocks if both heaps were traced, and otherwise
/// in mappings.
std::vector<HeapChange> diffCallSites(const TracedMoment& before, const TracedMoment& after);
/// The call sites of `moment` that diffCallSites() compares.
const std::vector<CallSite>& sitesComparedWith(const TracedMoment& other, const TracedMoment& moment);

/// Says whether memory in use or free memory grew, which tells a leak from fragmentation.
std::string describe(const HeapDiff& diff);

} // namespace fragscope

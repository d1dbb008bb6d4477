#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/analysis/traces/call_sites.h"
#include "engine/analysis/traces/replay.h"
#include "engine/model/heap.h"

namespace fragscope {

/// A small live block above a large hole. A heap shrinks from its top, so it keeps the hole until the block is freed.
struct Pin {
    HeapBlock block;
    Range hole;
    /// The part of the hole that is in RAM, or all of it if the capture has no pages.
    Bytes pinned = 0;
};

struct HeapTotals {
    Address handle = 0;
    /// Unset if the hook has no settings for this heap.
    std::optional<HeapSetting> setting;
    std::size_t blockCount = 0;
    Bytes live = 0;
    Bytes held = 0;
};

/// What only a trace knows of a heap.
struct HeapUse {
    /// The live blocks, in address order. They do not overlap.
    std::vector<HeapBlock> blocks;
    /// The same blocks without their call stacks, and all the sums. Never null.
    HeapPtr model;
    std::vector<HeapTotals> heaps;
    std::vector<CallSite> sites;
    /// The largest hole first.
    std::vector<Pin> pins;

    /// The block at an address, or null.
    const HeapBlock* blockAt(Address address) const;
};

HeapUse heapUseOf(const HeapReplay& replay, const Capture& capture, std::span<const TracedMapping> mappings,
                  const TraceInfo& info, const Blame& blame);

/// Returns a FindingId::HeapPinned finding if small blocks pin much of the held memory. `resident` is that of the whole
/// process.
std::optional<Finding> findPinning(const HeapUse& heap, const Blame& blame, std::optional<Bytes> resident);

} // namespace fragscope

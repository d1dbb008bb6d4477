#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/analysis/space/free_space.h"
#include "engine/analysis/traces/call_sites.h"
#include "engine/analysis/traces/replay.h"

namespace fragscope {

/// A small live block above a large hole. A heap shrinks from its top, so it keeps the hole until the block is freed.
struct Pin {
    HeapBlock block;
    Range hole;
};

struct HeapTotals {
    Address handle = 0;
    /// Unset if the hook has no settings for this heap.
    std::optional<HeapSetting> setting;
    std::size_t blockCount = 0;
    Bytes live = 0;
    Bytes held = 0;
};

struct HeapUse {
    /// The live blocks, in address order. They do not overlap.
    std::vector<HeapBlock> blocks;
    /// The heaps' committed memory: the live blocks and the holes between them.
    RangeSet held;
    Bytes live = 0;
    std::vector<HeapTotals> heaps;
    /// The sizes of the live blocks, in classes that grow by a factor of four.
    std::vector<SizeClass> histogram;
    std::vector<CallSite> sites;
    /// The largest hole first.
    std::vector<Pin> pins;

    /// The block at an address, or null.
    const HeapBlock* blockAt(Address address) const;
    /// The hole that contains `address`, or an empty range if the address is not in a hole.
    Range holeAt(Address address) const;
};

HeapUse heapUseOf(const HeapReplay& replay, const Capture& capture, std::span<const TracedMapping> mappings,
                  std::span<const HeapSetting> settings, const Blame& blame);

/// Returns a FindingId::HeapPinned finding if small blocks pin much of the held memory.
std::optional<Finding> findPinning(const HeapUse& heap, const Blame& blame);

} // namespace fragscope

#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/analysis/space/free_space.h"
#include "engine/analysis/traces/call_sites.h"
#include "engine/analysis/traces/replay.h"

namespace fragscope {

/// A small block above a large hole. A heap gives memory back from its top, so it keeps the hole while the block lives.
struct Pin {
    HeapBlock block;
    Range hole;
};

struct HeapTotals {
    Address handle = 0;
    /// Unknown for a heap that the hook was never told of.
    std::optional<HeapSetting> setting;
    std::size_t blockCount = 0;
    Bytes live = 0;
    Bytes held = 0;
};

struct HeapUse {
    /// In address order and apart.
    std::vector<HeapBlock> blocks;
    /// The committed memory that the heaps have: the blocks and the holes between them.
    RangeSet held;
    Bytes live = 0;
    std::vector<HeapTotals> heaps;
    /// Of the live blocks, by classes a factor of four apart.
    std::vector<SizeClass> histogram;
    std::vector<CallSite> sites;
    /// The largest hole first.
    std::vector<Pin> pins;

    /// The block at an address, or null.
    const HeapBlock* blockAt(Address address) const;
    /// The held addresses between two blocks that this one is among; empty if it is not in such a hole.
    Range holeAt(Address address) const;
};

HeapUse heapUseOf(const HeapReplay& replay, const Capture& capture, std::span<const TracedMapping> mappings,
                  std::span<const HeapSetting> settings, const Blame& blame);

/// FindingId::HeapPinned, if small blocks keep much of what the heaps hold.
std::optional<Finding> findPinning(const HeapUse& heap, const Blame& blame);

} // namespace fragscope

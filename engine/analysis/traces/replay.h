#pragma once

#include "engine/model/capture.h"
#include "engine/model/trace.h"

#include <map>
#include <unordered_map>

namespace fragscope {

/// What is left of the addresses that one call mapped.
struct TracedMapping {
    Range range;
    Call call = Call::Mmap;
    StackId stack = 0;
    std::uint32_t thread = 0;
    std::int64_t time = 0;
};

/// Follows mapping events to what is mapped after them.
class MappingReplay {
public:
    void apply(const Event& event);

    /// In address order and apart. The capture is the truth, so what it does not show as used is cut away, as where
    /// the C library unmapped something unseen. Only with `keepsLater` does a mapping newer than it stay whole.
    std::vector<TracedMapping> liveIn(const Capture& capture, bool keepsLater) const;

private:
    std::vector<TracedMapping> cut(Range range);

    std::map<Address, TracedMapping> live_;
    /// By thread: what its last call unmapped.
    std::unordered_map<std::uint32_t, std::vector<TracedMapping>> released_;
};

struct HeapBlock {
    Address address = 0;
    /// As asked for.
    Bytes size = 0;
    StackId stack = 0;
    /// An index into HeapReplay::heaps().
    std::uint32_t heap : 31 = 0;
    std::uint32_t isInferred : 1 = 0;

    Range range() const { return {address, address + size}; }
};

/// Follows heap events to the blocks that are live after them.
class HeapReplay {
public:
    void apply(const Event& event);

    /// In address order and apart. Where a free was lost, a block ends at the next one's start.
    std::vector<HeapBlock> liveBlocks() const;
    /// Their handles. One that was destroyed and made again is there twice.
    const std::vector<Address>& heaps() const { return heaps_; }

private:
    std::uint32_t indexOfHeap(Address handle);
    bool isLive(const HeapBlock& block) const { return block.address != 0 && !isDestroyed_[block.heap]; }
    std::size_t homeOf(Address address) const;
    /// Where it is, or else the empty slot where it would go.
    std::size_t slotOf(Address address) const;
    void insert(const HeapBlock& block);
    void erase(std::size_t slot);

    /// Open addressing, which for millions of events is several times as fast as the standard maps.
    std::vector<HeapBlock> slots_ = std::vector<HeapBlock>(1024);
    std::size_t filled_ = 0;
    std::vector<Address> heaps_;
    std::vector<bool> isDestroyed_;
    std::unordered_map<Address, std::uint32_t> heapIndexes_;
    /// By thread: what its last call that can fail freed.
    std::unordered_map<std::uint32_t, HeapBlock> released_;
};

} // namespace fragscope

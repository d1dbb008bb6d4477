#pragma once

#include "engine/model/capture.h"
#include "engine/model/trace.h"

#include <map>
#include <unordered_map>

namespace fragscope {

/// The part of one call's range that is still mapped.
struct TracedMapping {
    Range range;
    Call call = Call::Mmap;
    StackId stack = 0;
    std::uint32_t thread = 0;
    std::int64_t time = 0;
};

/// Replays mapping events to find what is mapped after them.
class MappingReplay {
public:
    void apply(const Event& event);

    /// The live mappings, in address order and without overlaps. Parts that the capture does not show as used are
    /// dropped, since the C library can unmap memory without the hook seeing it. With `keepsLater`, a mapping that is
    /// newer than the capture is kept complete.
    std::vector<TracedMapping> liveIn(const Capture& capture, bool keepsLater) const;

private:
    std::vector<TracedMapping> cut(Range range);

    std::map<Address, TracedMapping> live_;
    /// For each thread, the mappings that its last call unmapped.
    std::unordered_map<std::uint32_t, std::vector<TracedMapping>> released_;
};

struct HeapBlock {
    Address address = 0;
    /// The size that the program requested.
    Bytes size = 0;
    StackId stack = 0;
    /// An index into HeapReplay::heaps().
    std::uint32_t heap : 31 = 0;
    std::uint32_t isInferred : 1 = 0;

    Range range() const { return {address, address + size}; }
};

/// Replays heap events to find the blocks that are live after them.
class HeapReplay {
public:
    void apply(const Event& event);

    /// In address order and without overlaps. If a free event was lost, the block is cut off where the next one starts.
    std::vector<HeapBlock> liveBlocks() const;
    /// The handles of the heaps. A handle appears twice if its heap was destroyed and created again.
    const std::vector<Address>& heaps() const { return heaps_; }

private:
    std::uint32_t indexOfHeap(Address handle);
    bool isLive(const HeapBlock& block) const { return block.address != 0 && !isDestroyed_[block.heap]; }
    std::size_t homeOf(Address address) const;
    /// The slot that holds `address`, or else the empty slot where it would go.
    std::size_t slotOf(Address address) const;
    void insert(const HeapBlock& block);
    void erase(std::size_t slot);

    /// A hash table with open addressing. For millions of events it is several times as fast as the standard maps.
    std::vector<HeapBlock> slots_ = std::vector<HeapBlock>(1024);
    std::size_t filled_ = 0;
    std::vector<Address> heaps_;
    std::vector<bool> isDestroyed_;
    std::unordered_map<Address, std::uint32_t> heapIndexes_;
    /// For each thread, the block freed by its last call that can fail. Action::KeepAllocated restores it.
    std::unordered_map<std::uint32_t, HeapBlock> released_;
};

} // namespace fragscope

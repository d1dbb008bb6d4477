#pragma once

#include "engine/heap/allocator_reading.h"
#include "engine/heap/kind_namer.h"
#include "engine/heap/nt/heaps.h"

namespace fragscope::nt {

/// The last 8 bytes of a header are its own in both widths. In a 64-bit heap, the 8 before them hold the data of the
/// block below. So a block starts this far before the pointer that the program has.
constexpr Bytes ownHeaderSize = 8;

/// Adds the blocks of NT heaps to a reading. The calls must come in address order.
class BlockWalk {
public:
    BlockWalk(const HeapTarget& target, AllocatorReading& reading)
        : target_(target), reading_(reading), writer_(reading), namer_(target, reading.heap.kinds),
          window_(target.memory) {}

    /// Returns the bytes in free blocks as the heap counts them, or nothing if some of the piece could not be read.
    std::optional<Bytes> addPiece(const NtHeap& heap, Range piece, std::size_t arena);
    void addLargeBlock(const NtHeap& heap, Range range, std::size_t arena);

private:
    struct Header {
        Bytes size = 0;
        Bytes previousSize = 0;
        bool isBusy = false;
        bool isInternal = false;
    };

    std::optional<Header> headerAt(const NtHeap& heap, Address block, Range piece);
    Address nextSoundHeader(const NtHeap& heap, Address broken, Range piece);
    /// `block` starts at a header.
    void add(const NtHeap& heap, Range block, BlockState state);
    void addBusy(const NtHeap& heap, Range block, bool isHeapsOwn);
    void addLive(const NtHeap& heap, Range block, std::span<const char> contents);
    bool addLowFragmentationBlocks(const NtHeap& heap, Range block);

    const HeapTarget& target_;
    AllocatorReading& reading_;
    SpanWriter writer_;
    KindNamer namer_;
    MemoryWindow window_;
    std::vector<char> body_;
};

} // namespace fragscope::nt

#pragma once

#include "engine/heap/heap_target.h"

namespace fragscope::nt {

/// Follows the header of the first block in each segment of an NT heap.
constexpr std::uint64_t segmentSignature = 0xffeeffee;

/// The header of an NT heap. A WoW64 process has heaps of both widths.
struct NtHeap {
    Address start = 0;
    Bytes word = 8;
    /// Windows 7 has one more pointer in the header, and another Low Fragmentation Heap.
    bool isWindows7 = false;
    /// The headers of blocks are XORed with it.
    std::uint64_t key = 0;
    /// The heap's own count of the bytes in free blocks.
    Bytes freeBytes = 0;
    /// The committed parts of its segments. Each starts with a block's header.
    std::vector<Range> pieces;
    /// The blocks that have an allocation each, with their headers.
    std::vector<Range> largeBlocks;
    /// False if one of its lists could not be followed to the end.
    bool isWhole = true;

    /// The size of a block's header, and the step of its size.
    Bytes unit() const { return 2 * word; }
    Bytes pick(Bytes in64Bits, Bytes in32Bits) const { return word == 8 ? in64Bits : in32Bits; }
};

/// Where a heap can start. The PEB's list of heaps is not used, since Windows 11 24H2 lists only the first.
std::vector<Address> allocationStarts(const HeapTarget& target);

std::vector<NtHeap> findHeaps(const HeapTarget& target);

} // namespace fragscope::nt

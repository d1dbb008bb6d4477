#include "engine/heap/nt/segment_heap.h"

#include "engine/heap/nt/heaps.h"

namespace fragscope::nt {
namespace {

constexpr std::uint64_t segmentHeapSignature = 0xddeeddee;

/// From the heap's counts of pages, where recent versions of Windows keep them. Nothing if they make no sense.
std::optional<Bytes> heldBy(const HeapTarget& target, Address heap, Bytes word) {
    const auto pagesAt = [&](Bytes offset) {
        return std::min(target.memory.numberAt(heap + offset, word).value_or(0),
                        target.capture.limits().ceiling / heapPageSize);
    };
    const Bytes reserved = pagesAt(0x80);
    const Bytes committed = pagesAt(0x80 + word);
    const Bytes large = word == 8 ? 0x58 : 0x4c;
    const bool isSound = committed > 0 && committed <= reserved && pagesAt(0x80 + 2 * word) <= committed &&
                         pagesAt(large + word) <= pagesAt(large);
    return isSound ? std::optional((committed + pagesAt(large + word)) * heapPageSize) : std::nullopt;
}

} // namespace

std::optional<AllocatorReading> readSegmentHeaps(const HeapTarget& target) {
    AllocatorReading reading{{.allocators = {{AllocatorName::SegmentHeap, "", HeapDepth::Totals, 0,
                                              "A segment heap shows what it holds, and not what is in use."}}}};
    bool areAllSound = true;
    for (const Address start : allocationStarts(target)) {
        for (const Bytes word : {4, 8}) {
            if (target.memory.numberAt(start + 2 * word, 4) == segmentHeapSignature) {
                const auto held = heldBy(target, start, word);
                HeapSums sums = unplacedSums(held.value_or(0), 0);
                sums.unread = sums.held;
                reading.heap.arenas.push_back({0, ArenaRole::Heap, start, sums});
                areAllSound = areAllSound && held;
            }
        }
    }
    if (reading.heap.arenas.empty()) {
        return std::nullopt;
    }
    Bytes committed = 0;
    for (const Region& region : target.capture.regions()) {
        committed += region.state == State::Committed && region.kind != Kind::Image ? region.range.size() : 0;
    }
    return areAllSound && reading.heap.sums().held <= committed
               ? std::move(reading)
               : recognisedOnly(AllocatorName::SegmentHeap, "", layoutIsUnknown);
}

} // namespace fragscope::nt

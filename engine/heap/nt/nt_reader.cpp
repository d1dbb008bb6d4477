#include "engine/heap/nt/nt_reader.h"

#include "engine/heap/nt/block_walk.h"
#include "engine/model/counters.h"

#include <set>

namespace fragscope::nt {
namespace {

struct Holding {
    Range range;
    std::size_t heap = 0;
    bool isLargeBlock = false;
};

Bytes sizeOf(std::span<const Range> ranges) {
    return RangeSet({ranges.begin(), ranges.end()}).size();
}

/// Walks the heaps that are not in `doubted`, and adds to it each heap whose blocks disagree with its own count.
AllocatorReading walk(const HeapTarget& target, std::span<const NtHeap> heaps, std::set<std::size_t>& doubted) {
    AllocatorReading reading{{.allocators = {{AllocatorName::NtHeap, "", HeapDepth::Blocks, ownHeaderSize}}}};
    std::vector<Holding> holdings;
    for (std::size_t i = 0; i < heaps.size(); ++i) {
        const NtHeap& heap = heaps[i];
        Arena& arena = reading.heap.arenas.emplace_back(Arena{0, ArenaRole::Heap, heap.start});
        if (doubted.contains(i)) {
            const Bytes held = sizeOf(heap.pieces) + sizeOf(heap.largeBlocks);
            arena.sums = unplacedSums(held, remainderOf(held, heap.freeBytes));
            continue;
        }
        for (const Range piece : heap.pieces) {
            holdings.push_back({piece, i});
        }
        for (const Range block : heap.largeBlocks) {
            holdings.push_back({block, i, true});
        }
    }
    std::ranges::sort(holdings, {}, &Holding::range);
    const auto blocks = std::make_unique<BlockWalk>(target, reading);
    std::vector<std::optional<Bytes>> free(heaps.size(), 0);
    for (const auto& [range, heap, isLargeBlock] : holdings) {
        if (isLargeBlock) {
            blocks->addLargeBlock(heaps[heap], range, heap);
        } else {
            accumulate(free[heap], blocks->addPiece(heaps[heap], range, heap));
        }
    }
    for (std::size_t i = 0; i < heaps.size(); ++i) {
        const auto [low, high] = std::minmax({free[i].value_or(heaps[i].freeBytes), heaps[i].freeBytes});
        if (heaps[i].isWhole && !doubted.contains(i) && high > low) {
            reading.heap.wasBusy = target.capture.pages() != nullptr;
            // A running program moves the count a little while its heap is walked.
            if (high - low > sizeOf(heaps[i].pieces) / 50) {
                doubted.insert(i);
            }
        }
    }
    return reading;
}

} // namespace

std::optional<AllocatorReading> read(const HeapTarget& target) {
    const std::vector<NtHeap> heaps = findHeaps(target);
    if (heaps.empty()) {
        return std::nullopt;
    }
    std::set<std::size_t> doubted;
    AllocatorReading reading = walk(target, heaps, doubted);
    if (!doubted.empty()) {
        reading = walk(target, heaps, doubted);
        reading.heap.allocators.front().depth = HeapDepth::Totals;
        reading.heap.allocators.front().reason =
            "The blocks of a heap disagree with its own count of free bytes, so that count is given in their place. It "
            "takes the free blocks of the Low Fragmentation Heap to be in use.";
    } else if (!std::ranges::all_of(heaps, &NtHeap::isWhole)) {
        reading.heap.allocators.front().reason = "A heap's list of segments or large blocks is paged out, not in the "
                                                 "dump, or corrupt, so the heaps may hold more.";
    }
    return reading;
}

} // namespace fragscope::nt

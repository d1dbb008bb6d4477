#include "engine/model/heap.h"

#include "engine/base/units.h"
#include "engine/model/counters.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

HeapSums sumOfArenas(std::span<const Arena> arenas, std::optional<std::size_t> allocator) {
    HeapSums total;
    HeapSums unplaced;
    bool isAnyPlaced = false;
    for (const Arena& arena : arenas) {
        if (allocator.value_or(arena.allocator) == arena.allocator) {
            const bool isPlaced = arena.sums.resident || arena.sums.pinned;
            (isPlaced ? total : unplaced).add(arena.sums);
            isAnyPlaced = isAnyPlaced || isPlaced;
        }
    }
    if (isAnyPlaced) {
        unplaced.resident = unplaced.returnable = unplaced.pinned = 0;
    }
    total.add(unplaced);
    return total;
}

} // namespace

std::optional<Bytes> HeapSums::freeInRam() const {
    std::optional<Bytes> total = returnable;
    accumulate(total, pinned);
    return total;
}

void HeapSums::add(const HeapSums& other) {
    held += other.held;
    live += other.live;
    unread += other.unread;
    cached += other.cached;
    blockCount += other.blockCount;
    accumulate(resident, other.resident);
    accumulate(returnable, other.returnable);
    accumulate(pinned, other.pinned);
}

std::string nameOf(const BlockKind& kind) {
    switch (kind.basis) {
    case KindBasis::Class:
    case KindBasis::Type: return kind.className;
    case KindBasis::Text: return "Text";
    case KindBasis::Size: break;
    }
    return kind.sizes.size() == 1
               ? fmt::format("{} blocks", formatSize(kind.sizes.start))
               : fmt::format("{} to {} blocks", formatSize(kind.sizes.start), formatSize(kind.sizes.end));
}

bool Heap::isRead() const {
    return std::ranges::any_of(allocators, [](const Allocator& each) { return each.depth != HeapDepth::Recognised; });
}

HeapSums Heap::sums() const {
    return sumOfArenas(arenas, std::nullopt);
}

HeapSums Heap::sumsOf(std::size_t allocator) const {
    return sumOfArenas(arenas, allocator);
}

const Allocator* Heap::allocatorNamed(AllocatorName name) const {
    const auto found = std::ranges::find(allocators, name, &Allocator::name);
    return found == allocators.end() ? nullptr : &*found;
}

BlockSums Heap::leaked() const {
    BlockSums total;
    for (const BlockKind& kind : kinds) {
        total = {total.count + kind.leaked.count, total.live + kind.leaked.live, total.pinned + kind.leaked.pinned};
    }
    return total;
}

bool Heap::leaksAreSure() const {
    return leaks && leaks->unreadRoots == 0 && breaks.empty() && sums().unread == 0;
}

const HeapSpan* Heap::spanAt(Address address) const {
    return itemAt<HeapSpan>(spans, address, &HeapSpan::range);
}

const HeapRun* Heap::runAt(Address address) const {
    return itemAt<HeapRun>(runs, address, &HeapRun::range);
}

std::vector<Range> Heap::rangesOf(std::size_t arena) const {
    std::vector<Range> ranges;
    for (const HeapSpan& span : spans) {
        if (span.arena == arena) {
            ranges.push_back(span.range);
        }
    }
    return ranges;
}

} // namespace fragscope

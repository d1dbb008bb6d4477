#include "engine/model/heap.h"

#include "engine/base/units.h"
#include "engine/model/counters.h"

#include <fmt/format.h>

namespace fragscope {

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
    case KindBasis::Class: return kind.className;
    case KindBasis::Text: return "Text";
    case KindBasis::Size: break;
    }
    return kind.sizes.size() == 1
               ? fmt::format("{} blocks", formatSize(kind.sizes.start))
               : fmt::format("{} to {} blocks", formatSize(kind.sizes.start), formatSize(kind.sizes.end));
}

bool Heap::isRead() const {
    return std::ranges::count(allocators, HeapDepth::Blocks, &Allocator::depth) > 0;
}

HeapSums Heap::sums() const {
    HeapSums total;
    for (const Arena& arena : arenas) {
        total.add(arena.sums);
    }
    return total;
}

HeapSums Heap::sumsOf(std::size_t allocator) const {
    HeapSums total;
    for (const Arena& arena : arenas) {
        total.add(arena.allocator == allocator ? arena.sums : HeapSums());
    }
    return total;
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

#include "engine/analysis/usage/heap_blocks.h"

namespace fragscope {
namespace {

constexpr std::size_t mostExactRanges = 250'000;

/// Calls `visit` with each range in turn, once to count them and once to keep them.
template <typename Walk>
std::vector<Range> gatherRanges(const Walk& walk) {
    std::size_t count = 0;
    walk([&](Range) { ++count; });
    const Bytes gapBridged = count > mostExactRanges ? heapPageSize : 0;
    std::vector<Range> ranges;
    walk([&](Range range) {
        if (ranges.empty() || range.start - ranges.back().end > gapBridged) {
            ranges.push_back(range);
        }
        ranges.back().end = range.end;
    });
    return ranges;
}

} // namespace

std::vector<Range> blocksWhere(const Heap& heap, const std::function<bool(const Block&)>& test) {
    if (!heap.blocks) {
        return {};
    }
    return gatherRanges([&](const auto& visit) {
        for (auto cursor = heap.blocks->begin(); !cursor.atEnd(); cursor.next()) {
            if (test(*cursor)) {
                visit(cursor->range);
            }
        }
    });
}

std::vector<Range> holesOfSize(const Heap& heap, Bytes least, Bytes limit) {
    if (!heap.blocks) {
        return {};
    }
    return gatherRanges([&](const auto& visit) {
        for (auto cursor = heap.blocks->begin(); !cursor.atEnd();) {
            const Address start = cursor->range.start;
            while (cursor->state == BlockState::Free) {
                cursor.next();
            }
            const Range hole{start, cursor->range.start};
            if (hole.empty()) {
                cursor.next();
            } else if (hole.size() >= least && hole.size() < limit) {
                visit(hole);
            }
        }
    });
}

Bytes pinnedBy(const Heap& heap, Range block) {
    const HeapSpan* const span = heap.spanAt(block.start);
    const auto endsOfHoleAt = [&](Address address) {
        const Range hole = heap.blocks->holeAt(address).intersection(span->range);
        const PinnedEnds ends = hole.empty() ? PinnedEnds() : pinnedEndsOf(hole);
        return hole.size() >= heapPageSize && pinsWholeHoles(heap.allocatorOf(*span).name)
                   ? sharesOfWholeHole(hole, span->range,
                                       ends.below + ends.above + pagesWithUse(heap, hole, PageUse::Pinned))
                   : ends;
    };
    return span ? endsOfHoleAt(block.start - 1).above + endsOfHoleAt(block.end).below : 0;
}

Bytes pagesWithUse(const Heap& heap, Range range, PageUse use) {
    Bytes total = 0;
    for (const HeapRun& run : overlapping<HeapRun>(heap.runs, range, &HeapRun::range)) {
        total += run.use == use ? run.range().intersection(range).size() : 0;
    }
    return total;
}

} // namespace fragscope

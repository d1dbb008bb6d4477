#include "engine/heap/tally.h"

#include "engine/base/compiler.h"
#include "engine/heap/page_runs.h"
#include "engine/model/limits.h"

#include <algorithm>

namespace fragscope {
namespace {

constexpr std::size_t mostPins = 100;

class Tally {
public:
    Tally(Heap& heap, const RangeSet& resident, const ReturnRule& returns)
        : heap_(heap), resident_(resident), returns_(returns), pages_(heap.runs) {}

    void run() {
        BlockTable::Cursor cursor = heap_.blocks->begin();
        for (const HeapSpan& span : heap_.spans) {
            sums_ = {.held = span.range.size(), .resident = resident_.sizeWithin(span.range)};
            returnable_ = pinned_ = 0;
            addBlocks(cursor, span);
            sums_.returnable = returnable_;
            sums_.pinned = pinned_;
            heap_.arenas[span.arena].sums.add(sums_);
        }
        pages_.finish();
        keepLargestPins();
    }

private:
    // A hole is whatever lies between two other blocks, and may be empty. That leaves no branch on whether a block is
    // free, which no processor could predict in a fragmented heap.
    void addBlocks(BlockTable::Cursor& cursor, const HeapSpan& span) {
        while (cursor->state == BlockState::Outside && !cursor.atEnd()) {
            cursor.next();
        }
        // What a block pins is not known until the hole above it has been seen.
        Block last{{span.range.start, span.range.start}};
        Bytes lastPins = 0;
        for (auto batch = nextSolids(cursor, span); !batch.empty(); batch = nextSolids(cursor, span)) {
            for (const Block& block : batch) {
                const PinnedEnds ends = addHole({last.range.end, block.range.start}, span);
                count(last, lastPins + ends.below);
                addSolid(block);
                last = block;
                lastPins = ends.above;
            }
        }
        count(last, lastPins + addHole({last.range.end, span.range.end}, span).below);
    }

    /// The span's next few blocks that are not Free.
    std::span<const Block> nextSolids(BlockTable::Cursor& position, const HeapSpan& span) {
        // A copy, so that the compiler can keep it in registers.
        BlockTable::Cursor cursor = position;
        const Address end = span.range.end;
        std::size_t found = 0;
        for (; found < batch_.size() && cursor->range.end <= end && cursor->state != BlockState::Outside;
             cursor.next()) {
            batch_[found] = {cursor->range, cursor->kind, cursor->state};
            found += static_cast<std::size_t>(cursor->state != BlockState::Free);
        }
        position = cursor;
        return std::span(batch_).first(found);
    }

    void addSolid(const Block& block) {
        if (countsAsInUse(block.state)) [[likely]] {
            sums_.live += block.range.size();
            pages_.addInUse(block.range);
        } else if (block.state == BlockState::Cached) {
            sums_.cached += block.range.size();
            pinned_ += addResident(block.range, PageUse::Pinned);
        } else {
            sums_.unread += block.range.size();
            pages_.add(block.range, PageUse::Unread);
        }
    }

    FRAGSCOPE_ALWAYS_INLINE void count(const Block& block, Bytes pins) {
        if (!isLive(block.state)) [[unlikely]] {
            return;
        }
        const auto addTo = [&](BlockSums& sums) {
            sums = {sums.count + 1, sums.live + block.range.size(), sums.pinned + pins};
        };
        BlockKind& kind = heap_.kinds[block.kind];
        addTo(kind.all);
        if (block.state == BlockState::Leaked) [[unlikely]] {
            addTo(kind.leaked);
        }
        ++sums_.blockCount;
        countIn(heap_.liveSizes, block.range.size());
        if (pins > smallestPin_) [[unlikely]] {
            addPin({block.range, block.kind, pins});
        }
    }

    FRAGSCOPE_ALWAYS_INLINE PinnedEnds addHole(Range hole, const HeapSpan& span) {
        const Bytes size = hole.end - hole.start;
        countIn(heap_.holeSizes, size, static_cast<std::size_t>(size > 0));
        if (size < heapPageSize && lastResident_.contains(hole)) [[likely]] {
            pinned_ += size;
            return pinnedEndsOf(hole);
        }
        return addLargeHole(hole, span);
    }

    FRAGSCOPE_NEVER_INLINE PinnedEnds addLargeHole(Range hole, const HeapSpan& span) {
        if (hole.empty()) {
            const auto run = resident_.within({hole.start, hole.start + 1});
            lastResident_ = run.empty() ? Range() : run.front();
            return {};
        }
        Range returned = returns_ ? returns_(hole, span).intersection(hole) : Range();
        returned = returned.empty() ? Range{hole.end, hole.end} : returned;
        const Bytes below = addResident({hole.start, returned.start}, PageUse::Pinned);
        returnable_ += addResident(returned, PageUse::Returnable);
        pinned_ += below + addResident({returned.end, hole.end}, PageUse::Pinned);

        if (pinsWholeHoles(heap_.allocatorOf(span).name)) {
            return sharesOfWholeHole(hole, span.range, resident_.sizeWithin(hole));
        }
        const PinnedEnds ends = pinnedEndsOf(hole);
        return {resident_.sizeWithin({hole.start, hole.start + ends.below}),
                resident_.sizeWithin({hole.end - ends.above, hole.end})};
    }

    Bytes addResident(Range range, PageUse use) {
        Bytes size = 0;
        for (const Range run : resident_.within(range)) {
            pages_.add(run.intersection(range), use);
            size += run.intersection(range).size();
            lastResident_ = run;
        }
        return size;
    }

    void addPin(const PinningBlock& pin) {
        heap_.pins.push_back(pin);
        if (heap_.pins.size() == 2 * mostPins) {
            keepLargestPins();
            smallestPin_ = heap_.pins.back().pinned;
        }
    }

    void keepLargestPins() {
        std::ranges::stable_sort(heap_.pins, std::greater(), &PinningBlock::pinned);
        heap_.pins.resize(std::min(heap_.pins.size(), mostPins));
    }

    Heap& heap_;
    const RangeSet& resident_;
    const ReturnRule& returns_;
    PageRunBuilder pages_;
    /// Saves a search for each of the many small holes in one run of resident pages.
    Range lastResident_;
    Bytes smallestPin_ = 0;
    std::array<Block, 256> batch_{};
    // These are for the current span.
    HeapSums sums_;
    Bytes returnable_ = 0;
    Bytes pinned_ = 0;
};

} // namespace

void tally(Heap& heap, const RangeSet* resident, const ReturnRule& returns) {
    const RangeSet everything({{0, highestCeiling}});
    const RangeSet& assumed = resident ? *resident : everything;
    // Growing would need the memory twice over. What is reserved and not used is never touched.
    heap.runs.reserve(std::min<Bytes>(heap.blocks->size(), mebibyte * 16));
    Tally(heap, assumed, returns).run();
    for (Arena& arena : heap.arenas) {
        if (!resident) {
            arena.sums.resident.reset();
        }
        if (!resident || !returns) {
            arena.sums.returnable.reset();
            arena.sums.pinned.reset();
        }
    }
}

} // namespace fragscope

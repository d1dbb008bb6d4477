#include "engine/analysis/traces/heap_use.h"

#include "engine/analysis/traces/traced_heap.h"
#include "engine/base/units.h"

#include <fmt/format.h>

#include <bit>

namespace fragscope {
namespace {

/// A block pins a hole if the hole is at least this large, and at least `pinningRatio` times the block's size.
constexpr Bytes smallestPinnedHole = 8 * kibibyte;
constexpr Bytes pinningRatio = 8;
/// Pinning is a finding if the pinned holes reach this size and also half of the held memory.
constexpr Bytes worthFinding = 16 * mebibyte;

/// The range of heap memory that contains this block.
Range memoryAround(const HeapBlock& block, const Capture& capture, std::span<const TracedMapping> mappings) {
    const Region& region = capture.regionHolding(block.address);
    if (region.state != State::Committed) {
        return {};
    }
    if (region.role == Role::Heap || capture.traits().keepsAllocations) {
        return region.range;
    }
    // Linux merges neighbouring mappings, so a region may be partly the program's own.
    const TracedMapping* const mapping = itemAt(mappings, block.address, &TracedMapping::range);
    return mapping ? mapping->range.intersection(region.range) : region.range;
}

std::vector<HeapStretch> stretchesOf(std::span<const HeapBlock> blocks, std::span<const Address> handles,
                                     const Capture& capture, std::span<const TracedMapping> mappings) {
    std::vector<HeapStretch> stretches;
    while (!blocks.empty()) {
        const HeapBlock& first = blocks.front();
        Range range = memoryAround(first, capture, mappings);
        // The block may have been allocated, or its memory released, between the last event and the capture.
        range = range.contains(first.address) ? range : Range{first.address, first.address + 1};
        range.start = std::max(range.start, stretches.empty() ? 0 : stretches.back().range.end);
        const auto count = static_cast<std::size_t>(
            std::ranges::lower_bound(blocks, range.end, {}, &HeapBlock::address) - blocks.begin());
        range.end = std::max(range.end, blocks[count - 1].range().end);
        stretches.push_back({range, blocks.first(count), handles[first.heap]});
        blocks = blocks.subspan(count);
    }
    return stretches;
}

void addPins(const HeapStretch& stretch, const std::optional<RangeSet>& resident, std::vector<Pin>& pins) {
    Address holeStart = stretch.range.start;
    for (const HeapBlock& block : stretch.blocks) {
        const Range hole{holeStart, block.address};
        if (const Bytes least = std::max(smallestPinnedHole, pinningRatio * block.size); hole.size() >= least) {
            if (const Bytes pinned = resident ? resident->sizeWithin(hole) : hole.size(); pinned >= least) {
                pins.push_back({block, hole, pinned});
            }
        }
        holeStart = block.range().end;
    }
}

/// The heap memory that holds no live block is a stretch too. On Windows it is left out, since heaps there can be
/// filled before the hook is loaded, or by calls that it does not see.
void addEmptyStretches(std::vector<HeapStretch>& stretches, const Capture& capture) {
    std::vector<Range> heaps;
    for (const Region& region : capture.regions()) {
        if (region.role == Role::Heap && region.state == State::Committed && !capture.traits().hasSystemHeaps) {
            heaps.push_back(region.range);
        }
    }
    std::vector<Range> filled;
    std::ranges::transform(stretches, std::back_inserter(filled), &HeapStretch::range);
    const RangeSet empty = RangeSet(std::move(heaps)).without(RangeSet(std::move(filled)));
    for (const Range range : empty.ranges()) {
        stretches.push_back({range});
    }
    std::ranges::sort(stretches, {}, &HeapStretch::range);
}

std::vector<HeapTotals> totalsOf(std::span<const HeapStretch> stretches, std::span<const HeapSetting> settings) {
    std::map<Address, HeapTotals> byHandle;
    for (const HeapSetting& setting : settings) {
        byHandle[setting.handle].setting = setting;
    }
    for (const HeapStretch& stretch : stretches) {
        HeapTotals& totals = byHandle[stretch.handle];
        totals.held += stretch.range.size();
        totals.blockCount += stretch.blocks.size();
        for (const HeapBlock& block : stretch.blocks) {
            totals.live += block.size;
        }
    }
    std::vector<HeapTotals> heaps;
    for (const auto& [handle, totals] : byHandle) {
        heaps.emplace_back(totals).handle = handle;
    }
    return heaps;
}

} // namespace

const HeapBlock* HeapUse::blockAt(Address address) const {
    return itemAt<HeapBlock>(blocks, address, &HeapBlock::range);
}

HeapUse heapUseOf(const HeapReplay& replay, const Capture& capture, std::span<const TracedMapping> mappings,
                  const TraceInfo& info, const Blame& blame) {
    HeapUse use{.blocks = replay.liveBlocks()};
    std::vector<HeapStretch> stretches = stretchesOf(use.blocks, replay.heaps(), capture, mappings);
    addEmptyStretches(stretches, capture);
    const auto resident = capture.pages() ? std::optional(capture.pages()->resident()) : std::nullopt;
    for (const HeapStretch& stretch : stretches) {
        if (!info.lacksOlderBlocks) {
            addPins(stretch, resident, use.pins);
        }
    }
    std::ranges::stable_sort(use.pins, std::greater(), &Pin::pinned);
    use.heaps = totalsOf(stretches, info.heaps);
    use.model = std::make_shared<const Heap>(tracedHeap(stretches, info, capture));

    CallSiteTally tally;
    for (const HeapBlock& block : use.blocks) {
        tally.add(block.stack, block.range());
    }
    use.sites = tally.ranked(blame);
    return use;
}

std::optional<Finding> findPinning(const HeapUse& heap, const Blame& blame, std::optional<Bytes> resident) {
    const HeapSums sums = heap.model->sums();
    Bytes pinned = 0;
    CallSiteTally holes;
    std::vector<Range> ranges;
    for (const Pin& pin : heap.pins) {
        pinned += pin.pinned;
        holes.add(pin.block.stack, pin.hole);
        ranges.push_back({pin.hole.start, pin.block.range().end});
    }
    // A capture without pages still shows when the process as a whole has too little in RAM for these holes.
    if (std::min(pinned, resident.value_or(pinned)) < std::max(worthFinding, sums.held / 2)) {
        return std::nullopt;
    }
    const Pin& first = heap.pins.front();
    const CallSite worst = holes.ranked(blame).front();
    const std::string culprit =
        2 * first.pinned >= pinned
            ? fmt::format("A block of {} at {}, from {}, holds the {} below it.", formatSize(first.block.size),
                          formatAddress(first.block.address), blame.nameOf(first.block.stack), formatSize(first.pinned))
            : fmt::format("{} hold {} between them; {} of that is held by {} from {}.",
                          formatCount(heap.pins.size(), "small block"), formatSize(pinned), formatSize(worst.size),
                          formatCount(static_cast<std::int64_t>(worst.ranges.size())), blame.nameOf(worst.stack));
    return Finding{
        FindingId::HeapPinned, "Small blocks pin the heap",
        fmt::format("The heap holds {} for {} of live blocks. {}", formatSize(sums.held), formatSize(sums.live),
                    culprit),
        "Allocate long-lived blocks before short-lived ones, or in a separate pool. Or check with \"fragscope-cli "
        "trial\" whether another allocator does better." +
            (sums.returnable >= pinned / 2
                 ? fmt::format(" malloc_trim(0) would give back about {}.", formatSize(sums.returnable.value_or(0)))
                 : ""),
        RangeSet(std::move(ranges))};
}

} // namespace fragscope

#include "engine/analysis/traces/heap_use.h"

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

/// One stretch of a heap's memory, and the blocks that start in it.
struct Stretch {
    Range range;
    std::span<const HeapBlock> blocks;
};

std::vector<Stretch> stretchesOf(std::span<const HeapBlock> blocks, const Capture& capture,
                                 std::span<const TracedMapping> mappings) {
    std::vector<Stretch> stretches;
    while (!blocks.empty()) {
        const HeapBlock& first = blocks.front();
        Range range = memoryAround(first, capture, mappings);
        // The block may have been allocated, or its memory released, between the last event and the capture.
        range = range.contains(first.address) ? range : Range{first.address, first.address + 1};
        range.start = std::max(range.start, stretches.empty() ? 0 : stretches.back().range.end);
        const auto count = static_cast<std::size_t>(
            std::ranges::lower_bound(blocks, range.end, {}, &HeapBlock::address) - blocks.begin());
        range.end = std::max(range.end, blocks[count - 1].range().end);
        stretches.push_back({range, blocks.first(count)});
        blocks = blocks.subspan(count);
    }
    return stretches;
}

void addPins(const Stretch& stretch, std::vector<Pin>& pins) {
    Address holeStart = stretch.range.start;
    for (const HeapBlock& block : stretch.blocks) {
        const Range hole{holeStart, block.address};
        if (hole.size() >= std::max(smallestPinnedHole, pinningRatio * block.size)) {
            pins.push_back({block, hole});
        }
        holeStart = block.range().end;
    }
}

std::vector<SizeClass> histogramOf(std::span<const HeapBlock> blocks) {
    constexpr std::size_t classCount = 12;
    std::vector<SizeClass> classes(classCount);
    for (std::size_t i = 1; i < classCount; ++i) {
        classes[i].from = Bytes{4} << (2 * i);
    }
    for (const HeapBlock& block : blocks) {
        SizeClass& sizes = classes[std::min<std::size_t>(std::bit_width(block.size >> 3) / 2, classCount - 1)];
        ++sizes.count;
        sizes.total += block.size;
    }
    return classes;
}

std::vector<HeapTotals> totalsOf(std::span<const Stretch> stretches, std::span<const Address> handles,
                                 std::span<const HeapSetting> settings) {
    std::map<Address, HeapTotals> byHandle;
    for (const HeapSetting& setting : settings) {
        byHandle[setting.handle].setting = setting;
    }
    for (const Stretch& stretch : stretches) {
        HeapTotals& totals = byHandle[handles[stretch.blocks.front().heap]];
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

Range HeapUse::holeAt(Address address) const {
    const auto around = held.within({address, address + 1});
    if (around.empty() || blockAt(address) != nullptr) {
        return {};
    }
    const auto above = std::ranges::upper_bound(blocks, address, {}, &HeapBlock::address);
    return around.front().intersection({above == blocks.begin() ? 0 : std::prev(above)->range().end,
                                        above == blocks.end() ? highestCeiling : above->address});
}

HeapUse heapUseOf(const HeapReplay& replay, const Capture& capture, std::span<const TracedMapping> mappings,
                  std::span<const HeapSetting> settings, const Blame& blame) {
    HeapUse use{.blocks = replay.liveBlocks()};
    const std::vector<Stretch> stretches = stretchesOf(use.blocks, capture, mappings);
    std::vector<Range> held;
    for (const Stretch& stretch : stretches) {
        held.push_back(stretch.range);
        addPins(stretch, use.pins);
    }
    // Windows has heaps that were filled before the hook was loaded, or by calls that it does not see. Their memory
    // must not count as holes.
    for (const Region& region : capture.regions()) {
        if (region.role == Role::Heap && region.state == State::Committed && !capture.traits().hasSystemHeaps) {
            held.push_back(region.range);
        }
    }
    use.held = RangeSet(std::move(held));
    use.heaps = totalsOf(stretches, replay.heaps(), settings);
    if (!capture.traits().hasSystemHeaps && use.heaps.size() == 1) {
        use.heaps.front().held = use.held.size();
    }
    std::ranges::stable_sort(use.pins, std::greater(), [](const Pin& pin) { return pin.hole.size(); });
    use.histogram = histogramOf(use.blocks);
    CallSiteTally tally;
    for (const HeapBlock& block : use.blocks) {
        use.live += block.size;
        tally.add(block.stack, block.range());
    }
    use.sites = tally.ranked(blame);
    return use;
}

std::optional<Finding> findPinning(const HeapUse& heap, const Blame& blame) {
    Bytes pinned = 0;
    CallSiteTally holes;
    std::vector<Range> ranges;
    for (const Pin& pin : heap.pins) {
        pinned += pin.hole.size();
        holes.add(pin.block.stack, pin.hole);
        ranges.push_back({pin.hole.start, pin.block.range().end});
    }
    if (pinned < std::max(worthFinding, heap.held.size() / 2)) {
        return std::nullopt;
    }
    const Pin& first = heap.pins.front();
    const CallSite worst = holes.ranked(blame).front();
    const std::string culprit =
        2 * first.hole.size() >= pinned
            ? fmt::format("A block of {} at {}, from {}, holds the {} below it.", formatSize(first.block.size),
                          formatAddress(first.block.address), blame.nameOf(first.block.stack),
                          formatSize(first.hole.size()))
            : fmt::format("{} hold {} between them; {} of that is held by {} from {}.",
                          formatCount(heap.pins.size(), "small block"), formatSize(pinned), formatSize(worst.size),
                          formatCount(static_cast<std::int64_t>(worst.ranges.size())), blame.nameOf(worst.stack));
    return Finding{
        FindingId::HeapPinned, "Small blocks pin the heap",
        fmt::format("The heap holds {} for {} of live blocks. {}", formatSize(heap.held.size()), formatSize(heap.live),
                    culprit),
        "Allocate long-lived blocks before short-lived ones, or in a separate pool. Or check with \"fragscope-cli "
        "trial\" whether another allocator does better.",
        RangeSet(std::move(ranges))};
}

} // namespace fragscope

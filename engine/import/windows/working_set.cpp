#include "engine/import/windows/working_set.h"

namespace fragscope {
namespace {

// Attribute bits of QueryWorkingSetEx. If a page is not valid, its other bits have another layout and are not read.
constexpr std::uint64_t valid = 1;
constexpr std::uint64_t shareable = 1 << 15;
constexpr std::uint64_t locked = 1 << 22;
constexpr std::uint64_t large = 1 << 23;

/// An entry of QueryWorkingSet holds the page's address above its flags.
constexpr std::uint64_t listedFlags = 0xfff;
constexpr std::size_t pagesPerQuery = 16384;

std::optional<WorkingSet> describePages(const WorkingSetCalls& calls, const RangeSet& ranges, Bytes pageSize) {
    WorkingSet workingSet;
    std::vector<PageQuery> batch;
    const auto flush = [&] {
        const bool described = batch.empty() || calls.describe(batch);
        for (const PageQuery& page : batch) {
            workingSet.add({page.address, page.address + pageSize}, page.attributes);
        }
        batch.clear();
        return described;
    };
    for (const Range range : ranges.ranges()) {
        for (Address address = range.start; address < range.end; address += pageSize) {
            batch.push_back({address});
            if (batch.size() == pagesPerQuery && !flush()) {
                return std::nullopt;
            }
        }
    }
    return flush() ? std::optional(std::move(workingSet)) : std::nullopt;
}

template <typename Part>
std::vector<Range> ofCommittedBlocks(WindowsBlocks blocks, const Part& partOf) {
    std::vector<Range> ranges;
    for (const Region& block : blocks) {
        if (block.state == State::Committed) {
            ranges.push_back(partOf(block));
        }
    }
    return ranges;
}

} // namespace

void WorkingSet::add(Range page, std::uint64_t attributes) {
    const auto has = [attributes](std::uint64_t bit) { return (attributes & bit) != 0; };
    if (has(valid)) {
        pages_.add({page, {.resident = true, .shareable = has(shareable), .huge = has(large), .locked = has(locked)}});
    }
}

Counters WorkingSet::countersOf(Range range) const {
    Counters counters;
    for (const Counter counter :
         {Counter::Resident, Counter::Private, Counter::Shared, Counter::Locked, Counter::Huge}) {
        counters.set(counter, 0);
    }
    for (const PageRun& run : pages_.within(range)) {
        const Bytes size = run.range.intersection(range).size();
        counters.add(Counter::Resident, size);
        counters.add(run.state.shareable ? Counter::Shared : Counter::Private, size);
        counters.add(Counter::Locked, run.state.locked ? size : 0);
        counters.add(Counter::Huge, run.state.huge ? size : 0);
    }
    return counters;
}

std::optional<WorkingSet> readWorkingSet(const WorkingSetCalls& calls, WindowsBlocks blocks, Bytes pageSize) {
    auto listed = calls.list();
    if (!listed) {
        return describePages(calls, RangeSet(ofCommittedBlocks(blocks, [](const Region& b) { return b.range; })),
                             pageSize);
    }
    // The list leaves out large pages. They always fill a block, so testing each block's first page finds them.
    const auto firstPage = [pageSize](const Region& b) { return Range{b.range.start, b.range.start + pageSize}; };
    const auto probed = describePages(calls, RangeSet(ofCommittedBlocks(blocks, firstPage)), pageSize);
    if (!probed) {
        return std::nullopt;
    }
    std::vector<Range> ranges = ofCommittedBlocks(blocks, [&](const Region& block) {
        return probed->pages().stateAt(block.range.start).huge ? block.range : Range{};
    });
    std::ranges::sort(*listed);
    for (const std::uint64_t entry : *listed) {
        const Address address = entry & ~listedFlags;
        if (!ranges.empty() && ranges.back().end == address) {
            ranges.back().end += pageSize;
        } else if (blockAt(blocks, address)) { // The list also has the kernel's page tables.
            ranges.push_back({address, address + pageSize});
        }
    }
    return describePages(calls, RangeSet(std::move(ranges)), pageSize);
}

std::optional<WorkingSet> readFirstPages(const WorkingSetCalls& calls, WindowsBlocks blocks, Bytes pageSize) {
    const auto firstPage = [pageSize](const Region& block) {
        return block.range.intersection({block.allocationBase, block.allocationBase + pageSize});
    };
    return describePages(calls, RangeSet(ofCommittedBlocks(blocks, firstPage)), pageSize);
}

} // namespace fragscope

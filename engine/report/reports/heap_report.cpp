#include "engine/report/reports/heap_report.h"

#include "engine/report/reports/findings_report.h"
#include "engine/report/reports/stack_columns.h"
#include "engine/report/reports/trace_report.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr std::size_t mostPinsInText = 10;

Table histogramTable(const HeapUse& heap) {
    std::vector<SizeClass> classes = heap.histogram;
    std::erase_if(classes, [](const SizeClass& sizes) { return sizes.count == 0; });
    TableBuilder<SizeClass> rows("histogram", "Live blocks, by size", std::move(classes));
    rows.column("from_bytes", "From", Format::Size, &SizeClass::from);
    rows.column("count", "Blocks", Format::Count, &SizeClass::count);
    rows.column("size", "Total", Format::Size, &SizeClass::total);
    return rows.table;
}

std::vector<HeapTotals> heapsOf(const TracedMoment& moment) {
    if (moment.heap) {
        return moment.heap->heaps;
    }
    std::vector<HeapTotals> heaps;
    std::ranges::transform(moment.trace->info.heaps, std::back_inserter(heaps),
                           [](const HeapSetting& setting) { return HeapTotals{setting.handle, setting}; });
    return heaps;
}

} // namespace

Table heapTable(const TracedMomentPtr& moment) {
    using Item = const HeapTotals&;
    const auto ifTraced = [isTraced = moment->heap.has_value()](auto figure) {
        return [isTraced, figure](Item h) { return isTraced ? Cell(h.*figure) : Cell(); };
    };
    TableBuilder<HeapTotals> rows("heaps", "Heaps", heapsOf(*moment));
    rows.column("handle", "Heap", Format::Hex, [](Item h) { return h.handle == 0 ? Cell("malloc") : Cell(h.handle); });
    rows.column(
        "mode", "Mode", Format::Text, [](Item h) { return h.setting ? Cell(nameOf(h.setting->mode)) : Cell(); },
        "As the system reports it");
    rows.column(
        "rounded", "Rounded", Format::Text, [](Item h) { return h.setting && h.setting->isRounded; },
        "Requests are rounded up to size classes");
    rows.column("block_count", "Blocks", Format::Count, ifTraced(&HeapTotals::blockCount));
    rows.column("live_bytes", "Live", Format::Size, ifTraced(&HeapTotals::live),
                "What the program asked for and has not freed");
    rows.column("held_bytes", "Held", Format::Size, ifTraced(&HeapTotals::held),
                "The committed memory that those blocks lie in");
    if (!moment->heap) {
        rows.table.brief = {"handle", "mode", "rounded"};
    }
    return rows.table;
}

Table pinTable(const TracedMomentPtr& moment, const HeapUse& heap) {
    using Item = const Pin&;
    TableBuilder<Pin> rows("pins", "Small blocks that pin the most", partOf(moment, heap.pins));
    rows.column(
        "pinned_bytes", "Pins", Format::Size, [](Item p) { return p.hole.size(); }, "The hole just below the block");
    rows.column("start", "Start", Format::Hex, [](Item p) { return p.block.address; });
    rows.column("size", "Size", Format::Size, [](Item p) { return p.block.size; });
    addStackColumns(rows, moment, [](Item p) { return p.block.stack; });
    rows.locateBy([](Item p) { return p.block.range(); });
    rows.table.brief = {"pinned_bytes", "start", "size", "site"};
    rows.table.mostRowsInText = mostPinsInText;
    return rows.table;
}

Table blockTable(const TracedMomentPtr& moment, const HeapUse& heap) {
    using Item = const HeapBlock&;
    TableBuilder<HeapBlock> rows("blocks", "Live blocks", partOf(moment, heap.blocks));
    rows.column("start", "Start", Format::Hex, &HeapBlock::address);
    rows.column("size", "Size", Format::Size, &HeapBlock::size);
    addStackColumns(rows, moment, &HeapBlock::stack);
    rows.column(
        "inferred", "Inferred", Format::Text, [](Item b) { return b.isInferred != 0; },
        "The stack is that of an earlier call from the same place");
    rows.locateBy(&HeapBlock::range);
    rows.table.brief = {"start", "size", "site"};
    return rows.table;
}

std::string describe(const HeapUse& heap) {
    return fmt::format("{} is live in {}, of {} that {}.", formatSize(heap.live),
                       formatCount(heap.blocks.size(), "block"), formatSize(heap.held.size()),
                       heap.heaps.size() > 1 ? "the heaps hold" : "the heap holds");
}

Report heapReport(const TracedMomentPtr& moment, const HeapUse& heap) {
    std::vector<Finding> findings;
    if (auto pinning = findPinning(heap, moment->blame)) {
        findings.push_back(std::move(*pinning));
    }
    return {.heading = describe(heap),
            .fields = {{"live_bytes", "", Format::Size, heap.live},
                       {"held_bytes", "", Format::Size, heap.held.size()},
                       {"block_count", "", Format::Count, heap.blocks.size()},
                       {"lost", "", Format::Count, moment->trace->info.lost}},
            .tables = {callSiteTable(moment, heap.sites), findingTable(findings), pinTable(moment, heap),
                       histogramTable(heap), heapTable(moment)}};
}

} // namespace fragscope

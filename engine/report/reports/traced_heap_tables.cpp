#include "engine/report/reports/traced_heap_tables.h"

#include "engine/report/reports/stack_columns.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr std::size_t mostPinsInText = 10;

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
    rows.column("pinned_bytes", "Pins", Format::Size, &Pin::pinned,
                "The hole just below the block, as far as it is in RAM");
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

} // namespace fragscope

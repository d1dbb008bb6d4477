#include "engine/report/reports/heap_diff_report.h"

#include "engine/analysis/usage/heap_blocks.h"
#include "engine/report/table/table_builder.h"

#include <utility>

namespace fragscope {
namespace {

constexpr std::size_t mostChangesInText = 10;

void addChangeColumns(TableBuilder<HeapChange>& rows, const char* key, const char* title) {
    using Item = const HeapChange&;
    rows.column(key, title, Format::Text, &HeapChange::name);
    rows.column("delta_bytes", "In use", Format::SizeChange, &HeapChange::delta);
    rows.column("block_count_delta", "Blocks", Format::Count, [](Item c) { return c.after.count - c.before.count; });
    rows.column("before_bytes", "Before", Format::Size, [](Item c) { return c.before.live; });
    rows.column("after_bytes", "After", Format::Size, [](Item c) { return c.after.live; });
    rows.table.identity = rows.byRow([](Item c) { return std::hash<std::string>()(c.name); });
    rows.table.brief = {"delta_bytes", "block_count_delta", "after_bytes", key};
    rows.table.mostRowsInText = mostChangesInText;
}

Table siteTableOf(const HeapDiffPtr& diff) {
    TableBuilder<HeapChange> rows("call_sites", "Heap, by call site", {diff, &diff->callSites});
    addChangeColumns(rows, "site", "Call site");
    return rows.table;
}

} // namespace

Table kindChangeTable(const HeapDiffPtr& diff) {
    TableBuilder<HeapChange> rows("kinds", "Heap, by kind", {diff, &diff->kinds});
    addChangeColumns(rows, "name", "Kind");
    rows.table.ranges = rows.byRow([heap = diff->after](const HeapChange& change) {
        const auto id =
            std::ranges::find_if(heap->kinds, [&](const BlockKind& kind) { return nameOf(kind) == change.name; }) -
            heap->kinds.begin();
        return blocksWhere(*heap,
                           [id](const Block& block) { return isLive(block.state) && std::cmp_equal(block.kind, id); });
    });
    return rows.table;
}

Table callSiteChangeTable(const TracedMomentPtr& before, const TracedMomentPtr& after) {
    TableBuilder<HeapChange> rows("call_sites",
                                  before->heap && after->heap ? "Heap, by call site" : "Mappings, by call site",
                                  diffCallSites(*before, *after));
    addChangeColumns(rows, "site", "Call site");
    const auto siteOf = [before, after](const HeapChange& change) {
        const std::vector<CallSite>& sites = sitesComparedWith(*before, *after);
        const auto found = std::ranges::find(sites, change.name,
                                             [&](const CallSite& site) { return after->blame.nameOf(site.stack); });
        return found == sites.end() ? CallSite() : *found;
    };
    rows.table.ranges = rows.byRow([siteOf](const HeapChange& change) { return siteOf(change).ranges; });
    rows.table.frames = rows.byRow(
        [siteOf, after](const HeapChange& change) { return after->trace->stacks.framesOf(siteOf(change).stack); });
    return rows.table;
}

void addHeapChanges(Report& report, const Capture& before, const TracedMomentPtr& tracedBefore, const Capture& after,
                    const TracedMomentPtr& tracedAfter) {
    if (auto found = diffHeaps(before, tracedBefore.get(), after, tracedAfter.get())) {
        const auto diff = std::make_shared<const HeapDiff>(std::move(*found));
        report.heading += (report.heading.empty() ? "" : " ") + describe(*diff);
        report.sections.push_back({"heap",
                                   {{"live_delta_bytes", "", Format::SizeChange, diff->liveDelta},
                                    {"free_delta_bytes", "", Format::SizeChange, diff->freeDelta},
                                    {"free_resident_delta_bytes", "", Format::SizeChange, diff->freeInRamDelta}},
                                   {kindChangeTable(diff), siteTableOf(diff)}});
    } else if (tracedBefore && tracedAfter) {
        report.tables.push_back(callSiteChangeTable(tracedBefore, tracedAfter));
    }
}

} // namespace fragscope

#include "engine/report/reports/trace_report.h"

#include "engine/report/reports/stack_columns.h"
#include "engine/report/reports/traced_heap_tables.h"

namespace fragscope {
namespace {

constexpr std::size_t mostRowsInText = 20;

template <typename Item>
void addCallColumns(TableBuilder<Item>& rows) {
    rows.column("call", "Call", Format::Text, [](const Item& item) { return nameOf(item.call); });
    rows.column("thread", "Thread", Format::Number,
                [](const Item& item) { return item.thread == 0 ? Cell() : Cell(item.thread); });
    rows.column("time", "Time", Format::Time,
                [](const Item& item) { return item.time == 0 ? Cell() : Cell(item.time / 1000); });
}

} // namespace

Table failureTable(const TracedMomentPtr& moment) {
    using Item = const Failure&;
    std::vector<Failure> failures;
    std::ranges::transform(moment->failures, std::back_inserter(failures), &ExplainedFailure::failure);
    TableBuilder<Failure> rows("failures", "Failed calls", std::move(failures));
    const auto fromFinding = [&](const char* key, const char* title, std::string Finding::* part) {
        rows.table.columns.push_back({key, title, Format::Text,
                                      [moment, part](std::size_t row) { return moment->failures[row].finding.*part; }});
    };
    fromFinding("title", "Title", &Finding::title);
    addCallColumns(rows);
    rows.column("size", "Size", Format::Size, &Failure::size);
    rows.column("error", "Error", Format::Text, &Failure::error);
    rows.column("count", "Times", Format::Count, &Failure::count, "Includes later failures at the same call site");
    rows.column(
        "capture", "Capture", Format::Number,
        [](Item f) { return f.captureNumber == 0 ? Cell() : Cell(f.captureNumber); },
        "The capture that was taken at the moment of the failure");
    fromFinding("text", "What", &Finding::text);
    fromFinding("advice", "Next", &Finding::advice);
    addStackColumns(rows, moment, &Failure::stack);
    rows.table.brief = {"title", "text", "stack", "capture", "advice"};
    rows.table.isProse = true;
    return rows.table;
}

Table callSiteTable(const TracedMomentPtr& moment, const std::vector<CallSite>& sites) {
    using Item = const CallSite&;
    const bool isOfHeap = &sites != &moment->sites;
    TableBuilder<CallSite> rows("call_sites",
                                isOfHeap ? "Call sites, by live bytes" : "Call sites, by address space held",
                                partOf(moment, sites));
    rows.column("size", "Size", Format::Size, &CallSite::size);
    rows.column("count", isOfHeap ? "Blocks" : "Ranges", Format::Count, [](Item site) { return site.ranges.size(); });
    addStackColumns(rows, moment, &CallSite::stack, "unattributed");
    rows.table.identity =
        rows.byRow([moment](Item site) { return std::hash<std::string>()(moment->blame.nameOf(site.stack)); });
    rows.table.ranges = rows.byRow(&CallSite::ranges);
    rows.table.brief = {"size", "count", "site"};
    rows.table.mostRowsInText = mostRowsInText;
    return rows.table;
}

Table mainCallSiteTable(const TracedMomentPtr& moment, const CapturePtr& capture) {
    const TracedMomentPtr any = moment ? moment
                                       : std::make_shared<const TracedMoment>(TracedMoment{
                                             .capture = capture, .blame = {std::make_shared<const Trace>(), *capture}});
    return callSiteTable(any, any->heap ? any->heap->sites : any->sites);
}

Table mappingTable(const TracedMomentPtr& moment) {
    TableBuilder<TracedMapping> rows("mappings", "Live mappings", partOf(moment, moment->mappings));
    rows.rangeColumns(&TracedMapping::range);
    addCallColumns(rows);
    addStackColumns(rows, moment, &TracedMapping::stack);
    rows.locateBy(&TracedMapping::range);
    rows.findBy(&TracedMapping::range);
    rows.table.brief = {"start", "size", "call", "thread", "site"};
    rows.table.mostRowsInText = mostRowsInText;
    return rows.table;
}

Table callTable(const TracedMomentPtr& moment, std::vector<Event> calls) {
    using Item = const Event&;
    TableBuilder<Event> rows("calls", "Calls", std::move(calls));
    addCallColumns(rows);
    rows.column("action", "Action", Format::Text, [](Item e) { return nameOf(e.action); });
    rows.column("start", "Start", Format::Hex, &Event::address);
    rows.column("size", "Size", Format::Size,
                [](Item e) { return e.size == 0 || e.call == Call::Exec ? Cell() : Cell(e.size); });
    addStackColumns(rows, moment, &Event::stack);
    rows.table.brief = {"time", "thread", "call", "action", "start", "size", "site"};
    return rows.table;
}

Table frameTable(std::vector<Frame> frames) {
    using Item = const Frame&;
    TableBuilder<Frame> rows("frames", "Stack", std::move(frames));
    rows.column("frame", "Stack, innermost first", Format::Text, [](Item f) { return describe(f); });
    rows.column("file", "File", Format::Path, [](Item f) { return Cell::ifAny(f.file); });
    rows.column("line", "Line", Format::Number, [](Item f) { return f.line == 0 ? Cell() : Cell(f.line); });
    rows.column("module", "Module", Format::Path, [](Item f) { return Cell::ifAny(f.module); });
    rows.column("offset", "Offset", Format::Hex, &Frame::offset);
    rows.column(
        "own", "Own", Format::Text, [](Item f) { return !isRuntime(f); },
        "Whether the frame is outside the language's runtime and the C library");
    rows.table.brief = {"frame"};
    return rows.table;
}

Report eventsReport(const TracedMomentPtr& moment) {
    const TraceInfo& info = moment->trace->info;
    return {.fields = {{"event_count", "Events", Format::Count, info.eventCount},
                       {"lost", "Lost", Format::Count, info.lost},
                       {"failure_count", "Failed calls", Format::Count, info.failureCount},
                       {"exit_status", "Exit status", Format::Number, info.exitStatus}},
            .tables = {failureTable(moment), callSiteTable(moment, moment->sites), mappingTable(moment),
                       heapTable(moment)}};
}

} // namespace fragscope

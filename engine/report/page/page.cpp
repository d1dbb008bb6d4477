#include "engine/report/page/page.h"

#include "engine/analysis/usage/heap_wording.h"
#include "engine/model/naming.h"
#include "engine/report/reports/capture_tables.h"
#include "engine/report/reports/contents_tables.h"
#include "engine/report/reports/diff_report.h"
#include "engine/report/reports/findings_report.h"
#include "engine/report/reports/heap_diff_report.h"
#include "engine/report/reports/heap_report.h"
#include "engine/report/reports/region_tables.h"
#include "engine/report/reports/summary_report.h"
#include "engine/report/reports/trace_report.h"
#include "engine/report/table/arrangement.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

Table largestFirst(Table table, std::string title, const char* figure, std::vector<std::string> columns) {
    const Progress progress;
    table.brief = std::move(columns);
    Table sorted = table.extract(table.briefColumns(), arrange(table, {figure, true}, progress));
    sorted.title = std::move(title);
    return sorted;
}

std::string subjectLine(const TitledCapture& titled) {
    const CaptureInfo& info = titled.capture->info();
    return describe(info.process) +
           (info.time ? " · " + displayText(exactValue(info.time, Format::Time), Format::Text) : "") +
           (titled.title.empty() ? "" : " · " + titled.title);
}

Report changesBetween(const PageSide& a, const PageSide& b, const DiffPtr& diff, std::span<const Summary> summaries) {
    Report report = diffReport(diff, summaries[0], summaries[1]);
    report.tables.insert(report.tables.begin(),
                         withTypeChanges(typeTable(b.titled.capture, summaries[1]), summaries[0], summaries[1]));
    Report heaps{.heading = report.heading};
    addHeapChanges(heaps, *a.titled.capture, a.traced, *b.titled.capture, b.traced);
    const std::vector<Table>& tables = heaps.sections.empty() ? heaps.tables : heaps.sections.front().tables;
    report.heading = heaps.heading;
    report.tables.insert(report.tables.begin(), tables.rbegin(), tables.rend());
    return report;
}

Table textOfPins(const CapturePtr& capture, const Heap& heap, const ProcessMemory& memory) {
    std::vector<Range> starts;
    std::ranges::transform(heap.pins, std::back_inserter(starts), [](const PinningBlock& pin) {
        return pin.range.intersection({0, pin.range.start + kibibyte});
    });
    const Progress progress;
    Table table = textTable(capture, findTexts(*capture, memory, RangeSet(std::move(starts)), {}, progress).texts);
    table.title = "Text in the blocks that pin the most";
    return table;
}

void addDetails(std::vector<Chapter>& chapters, const PageSide& side, const Summary& summary, Contents contents,
                const std::string& suffix) {
    const CapturePtr& capture = side.titled.capture;
    if (auto heap = heapReport(capture, side.traced, {})) {
        std::erase_if(heap->tables, [](const Table& table) { return table.key == "findings"; });
        if (contents == Contents::Included && side.memory && capture->heap()) {
            heap->tables.push_back(textOfPins(capture, *capture->heap(), *side.memory));
        }
        chapters.push_back({"Heap" + suffix, std::move(*heap)});
    }
    if (side.traced) {
        chapters.push_back({"Call sites" + suffix,
                            {.tables = {failureTable(side.traced), callSiteTable(side.traced, side.traced->sites)}}});
    }
    Report figures = summaryReport(side.titled, summary, heapOf(*capture, side.traced.get()).get(), {}, contents);
    figures.heading.clear();
    figures.tables.insert(figures.tables.begin(), partTable(summary));
    chapters.push_back({"Summary" + suffix, std::move(figures)});
    chapters.push_back({"Largest" + suffix,
                        {.tables = {largestFirst(allocationTable(capture), "Allocations and free blocks, by size",
                                                 "size", {"name", "start", "type", "size", "resident_bytes"}),
                                    largestFirst(moduleTable(capture), "Modules, by size", "size",
                                                 {"name", "start", "size", "resident_bytes", "path"})}}});
}

} // namespace

PageText pageTextOf(const PageRequest& request) {
    const bool compares = request.sides.size() == 2;
    PageText page;
    std::vector<Summary> summaries;
    for (const PageSide& side : request.sides) {
        const Capture& capture = *side.titled.capture;
        const HeapPtr heap = heapOf(capture, side.traced.get());
        const std::string letter = summaries.empty() ? "A" : "B";
        const Summary& summary = summaries.emplace_back(summarize(capture, heap.get()));
        const Explanation explanation = explain(capture, summary, {side.growth.get(), side.traced.get()});
        Report findings = findingsReport({{capture.process(), explanation}});
        findings.tables.front().brief.front() = "title";
        findings.warnings = side.warnings;
        page.findings.insert(page.findings.begin(), {compares ? "Findings in " + letter : "Findings", findings});
        page.subjects.push_back((compares ? letter + ": " : "") + subjectLine(side.titled));
        page.title = capture.process().name.empty() ? "Memory report" : "Memory of " + capture.process().name;
        page.lead = leadOf(capture, summary, heap.get());
        page.isShortOfAddresses = page.isShortOfAddresses || isShortOfAddresses(capture, explanation);
    }
    const PageSide& last = request.sides.back();
    if (compares) {
        const PageSide& first = request.sides.front();
        const auto diff = std::make_shared<const Diff>(diffCaptures(first.titled.capture, last.titled.capture));
        page.lead = leadOfChange(summaries[0], summaries[1], diff->unshared).value_or(page.lead);
        page.changed = {changedRanges(*diff, *diff->before), changedRanges(*diff, *diff->after)};
        page.details.push_back({"From A to B", changesBetween(first, last, diff, summaries)});
    }
    addDetails(page.details, last, summaries.back(), request.contents, compares ? " in B" : "");
    return page;
}

} // namespace fragscope

#include "tests/faults/hostile_file.h"

#include "engine/analysis/findings/growth.h"
#include "engine/report/reports/capture_tables.h"
#include "engine/report/reports/diff_report.h"
#include "engine/report/reports/findings_report.h"
#include "engine/report/reports/fit_report.h"
#include "engine/report/reports/heap_report.h"
#include "engine/report/reports/page_report.h"
#include "engine/report/reports/region_tables.h"
#include "engine/report/reports/sample_export.h"
#include "engine/report/reports/summary_report.h"
#include "engine/report/reports/trace_report.h"
#include "engine/report/writers/writers.h"
#include "engine/source/source.h"
#include "engine/store/database/schema.h"
#include "engine/store/writer/file_composer.h"
#include "render/labels.h"
#include "render/shading.h"

#include <sstream>

namespace fragscope::test {
namespace {

void print(const Report& report) {
    std::ostringstream out;
    writeText(out, report);
    writeJson(out, report);
}

void draw(const CapturePtr& capture, const Summary& summary) {
    const MapLayer layer(capture, summary.largestFreeBlock);
    for (const ScaleMode mode : {ScaleMode::True, ScaleMode::Folded}) {
        const Scale scale(mode, {&capture, 1});
        const Projection projection(scale, {}, {16, 2});
        const std::vector<MapCell> cells = resolveCells(layer, projection, {}, true);
        labelsFor(layer, projection.grid(), cells);
        shade(layer, projection, cells, {Colours::light(), Colouring::ByResidency}, capture->limits().ceiling / 2);
    }
}

void useCapture(const TitledCapture& titled, const CapturePtr& first) {
    const CapturePtr& capture = titled.capture;
    Address end = 0;
    for (const Region& region : capture->regions()) {
        end = region.range.start == end && !region.range.empty() ? region.range.end
                                                                 : throw std::logic_error("the regions do not tile");
    }
    const Summary summary = summarize(*capture);
    print(summaryReport(titled));
    print(findingsReport(explain(*capture, summary), summary.figures));
    print({.tables = {regionTable(capture), allocationTable(capture), moduleTable(capture), factTable(*capture),
                      blockerTable(capture, rankBlockers(*capture))}});
    if (const auto fit = fitRequest(*capture, {capture->limits().ceiling / 4 * 3})) {
        print(fitReport(capture, *fit));
    }
    const auto diff = std::make_shared<const Diff>(diffCaptures(first, capture));
    print(diffReport(diff));
    if (auto pages = diffPages(*diff)) {
        print(pageReport(std::make_shared<const PageDiff>(std::move(*pages)), PageForm::Verbose));
    }
    draw(capture, summary);
}

Result<void> useSamples(Recording& recording, Progress& progress) {
    SampleExport table(Gauge::Virtual);
    std::vector<Sample> samples;
    return recording
        .readSamples([&](Sample sample) { table.survey(samples.emplace_back(std::move(sample))); }, progress)
        .map([&] {
            std::ostringstream out;
            table.writeHeading(out);
            for (const Sample& sample : samples) {
                table.writeRows(out, sample);
            }
        });
}

Result<void> useTrace(const OpenedSource& source, Progress& progress) {
    print(eventsReport(source.traced));
    if (const std::optional<HeapUse>& heap = source.traced->heap) {
        print(heapReport(source.traced, *heap));
    }
    return source.recording->mappingCalls(source.entries[source.chosenEntry], progress)
        .map([&](std::vector<Event>&& calls) { print({.tables = {callTable(source.traced, std::move(calls))}}); });
}

/// As the window does when it saves.
Result<void> copy(const OpenedSource& source, Progress& progress) {
    try {
        auto database = sql::Database::inMemory();
        createSchema(database);
        FileComposer file(database);
        return source.recording->copyInto(file, source.entries.back().recording, Contents::Included, progress)
            .map([](auto) {});
    } catch (const sql::Failure& failure) {
        return fail(Cause::BadInput, std::string("it is damaged: ") + failure.what());
    }
}

Result<void> use(const OpenedSource& source, Progress& progress) {
    for (const TitledCapture& capture : source.captures) {
        useCapture(capture, source.captures.front().capture);
    }
    if (!source.recording) {
        return {};
    }
    print({.tables = {captureTable(source.entries)}});
    const auto history = source.entries.empty() ? source.entries : historyOf(source.entries, source.entries.back());
    return findGrowth(history, [&](const CaptureEntry& entry) { return source.recording->load(entry, progress); })
        .and_then([&](const auto&) { return useSamples(*source.recording, progress); })
        .and_then([&] { return source.entries.empty() ? Result<void>() : copy(source, progress); })
        .and_then([&] { return source.traced ? useTrace(source, progress) : Result<void>(); });
}

} // namespace

std::string useEverythingIn(std::string_view bytes) {
    Progress progress;
    const auto used = openText(bytes, "it", {.wholeFile = true, .needsMap = false, .withTrace = true}, progress)
                          .and_then([&](const OpenedSource& source) { return use(source, progress); });
    return used ? "" : used.error().text();
}

} // namespace fragscope::test

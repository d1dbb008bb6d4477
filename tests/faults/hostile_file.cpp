#include "tests/faults/hostile_file.h"

#include "engine/analysis/findings/growth.h"
#include "engine/report/reports/capture_tables.h"
#include "engine/report/reports/diff_report.h"
#include "engine/report/reports/findings_report.h"
#include "engine/report/reports/fit_report.h"
#include "engine/report/reports/heap_diff_report.h"
#include "engine/report/reports/heap_report.h"
#include "engine/report/reports/page_report.h"
#include "engine/report/reports/region_tables.h"
#include "engine/report/reports/sample_export.h"
#include "engine/report/reports/summary_report.h"
#include "engine/report/reports/trace_report.h"
#include "engine/report/writers/writers.h"
#include "engine/source/choice.h"
#include "engine/store/database/schema.h"
#include "engine/store/reader/trace_player.h"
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
    const MapLayer layer(capture, summary.largestFreeBlock, {}, {},
                         capture->heap() ? std::optional(HeapIndex(capture->heap())) : std::nullopt);
    for (const ScaleMode mode : {ScaleMode::True, ScaleMode::Folded}) {
        const Scale scale(mode, {&capture, 1});
        const Projection projection(scale, {}, {16, 2});
        const std::vector<MapCell> cells =
            resolveCells(layer, projection, {}, !capture->heap() || mode == ScaleMode::True);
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
    print(summaryReport(titled, summarize(*titled.capture), titled.capture->heap().get()));
    print(findingsReport({{capture->process(), explain(*capture, summary)}}));
    print({.tables = {regionTable(capture), allocationTable(capture), moduleTable(capture),
                      factTable(*capture, summary), blockerTable(capture, rankBlockers(*capture))}});
    if (const auto fit = fitRequest(*capture, {capture->limits().ceiling / 4 * 3})) {
        print(fitReport(capture, *fit));
    }
    const auto diff = std::make_shared<const Diff>(diffCaptures(first, capture));
    print(diffReport(diff, summarize(*first), summary));
    if (auto pages = diffPages(*diff)) {
        print(pageReport(std::make_shared<const PageDiff>(std::move(*pages)), PageForm::Verbose));
    }
    print(heapReport(capture, nullptr, {}).value_or(Report()));
    Report heaps;
    addHeapChanges(heaps, *first, nullptr, *capture, nullptr);
    print(heaps);
    draw(capture, summary);
}

Result<void> useSamples(SampleReader& reader, Progress& progress) {
    SampleExport table(Gauge::Virtual);
    std::vector<Sample> samples;
    return reader.readNew([&](Sample sample) { table.survey(samples.emplace_back(std::move(sample))); }, progress)
        .map([&](bool) {
            std::ostringstream out;
            table.writeHeading(out);
            for (const Sample& sample : samples) {
                table.writeRows(out, sample);
            }
        });
}

Result<void> useTrace(const Source& source, const CapturePtr& last, Progress& progress) {
    const CaptureEntry& entry = source.entries.back();
    if (!source.file->isTrace(entry.recording)) {
        return {};
    }
    TracePlayer player(source.file);
    return player.momentAt(entry, last, progress).and_then([&](const TracedMomentPtr& traced) {
        print(eventsReport(traced));
        print(heapReport(last, traced, {}).value_or(Report()));
        return player.mappingCalls(entry, progress).map([&](std::vector<Event>&& calls) {
            print({.tables = {callTable(traced, std::move(calls))}});
        });
    });
}

/// As the window does when it saves.
Result<void> copy(const Source& source, Progress& progress) {
    try {
        auto database = sql::Database::inMemory();
        createSchema(database);
        FileComposer file(database);
        return source.file->copyInto(file, source.entries.back().recording, Contents::Included, progress).map([](auto) {
        });
    } catch (const sql::Failure& failure) {
        return fail(Cause::BadInput, std::string("it is damaged: ") + failure.what() + '.');
    }
}

Result<void> useMaps(const Source& source, Progress& progress) {
    return loadCaptures(source, progress).and_then([&](const std::vector<TitledCapture>& captures) -> Result<void> {
        for (const TitledCapture& capture : captures) {
            useCapture(capture, captures.front().capture);
        }
        if (!source.file) {
            return {};
        }
        print({.tables = {captureTable(source.entries)}});
        return findGrowth(historyOf(source.entries, source.entries.back()),
                          [&](const CaptureEntry& entry) { return source.file->load(entry, progress); })
            .and_then([&](const auto&) { return useTrace(source, captures.back().capture, progress); })
            .and_then([&] { return copy(source, progress); });
    });
}

} // namespace

std::string useEverythingIn(std::string_view bytes) {
    Progress progress;
    const auto used = openText(bytes, "it", {}, progress).and_then([&](const Source& source) {
        return (source.hasMaps() ? useMaps(source, progress) : Result<void>()).and_then([&] {
            return source.samples() ? useSamples(*source.samples(), progress) : Result<void>();
        });
    });
    return used ? "" : used.error().text();
}

} // namespace fragscope::test

#include "app/cli/input.h"
#include "engine/report/reports/diff_report.h"
#include "engine/report/reports/heap_diff_report.h"
#include "engine/report/reports/page_report.h"

namespace fragscope::cli {
namespace {

struct Options {
    std::string before;
    std::string after;
    std::optional<Comparison> by;
    bool pages = false;
    bool verbose = false;
    std::optional<std::string> only;
    Reading reading;
    Form form;

    void declare(Parameters& parameters) {
        parameters.text(before, sourceParameter("A"));
        parameters.text(after, sourceParameter("B"));
        parameters.choice(
            by, {"--by", Optional, "How to compare (default: by owner for two runs, else by address)", "HOW"});
        parameters.flag(pages, "--pages", "Compare the working sets: what was paged in, and what left memory");
        parameters.flag(verbose, "--verbose", "With --pages, list each run of pages and not each allocation");
        parameters.text(only,
                        {"--only", Optional, "Print one of the tables", "TABLE", {"changes", "owners", "modules"}});
        reading.declare(parameters);
        form.declare(parameters);
    }
};

/// Adds a section on pages to a JSON report. In text and CSV, the pages replace the layout report.
Result<Report> withPages(Report layout, const Diff& diff, const Options& options) {
    return diffPages(diff).map([&](PageDiff&& found) {
        const auto pages = std::make_shared<const PageDiff>(std::move(found));
        const PageForm form = options.verbose ? PageForm::Verbose : PageForm::Brief;
        if (options.form.json) {
            layout.sections.push_back(pageSection(pages, form));
            return std::move(layout);
        }
        return options.form.csv ? Report{.tables = {pageChangeTable(pages, form)}} : pageReport(pages, form);
    });
}

/// Whether the other side was saved with its heap, and this one could be read again with its own.
bool lacksTheHeapOf(const Subject& subject, const Subject& other) {
    const Source& source = subject.source;
    return other.capture()->heap() && !subject.capture()->heap() &&
           (source.isLive() || (source.holdsMemory && !source.path.empty()));
}

Result<ExitStatus> run(const Options& options) {
    if (options.verbose && !options.pages) {
        return fail(Cause::BadInput, "--verbose goes with --pages.");
    }
    Reading reading = options.reading;
    reading.usualDetail = options.pages ? Detail::Pages : Detail::Counters;
    auto before = reading.open(options.before).and_then(subjectOf);
    auto after = before ? reading.open(options.after).and_then(subjectOf) : before;
    if (after && !reading.detail) {
        reading.detail = Detail::Heap;
        before = lacksTheHeapOf(*before, *after) ? reading.open(options.before).and_then(subjectOf) : before;
        after = before && lacksTheHeapOf(*after, *before) ? reading.open(options.after).and_then(subjectOf) : after;
    }
    if (!options.only) {
        before = before.and_then(replayTrace);
        after = after.and_then(replayTrace);
    }
    if (!before || !after) {
        return fail(before ? after.error() : before.error());
    }
    const auto diff = std::make_shared<const Diff>(diffCaptures(before->capture(), after->capture(), options.by));
    Report layout = diffReport(diff, summaryOf(*before), summaryOf(*after));
    if (!options.only) {
        addHeapChanges(layout, *before->capture(), before->traced, *after->capture(), after->traced);
    }
    std::erase_if(layout.tables, [&](const Table& table) { return options.only && table.key != options.only; });
    return (options.pages ? withPages(layout, *diff, options) : layout).and_then([&](Report&& report) {
        report.warnings = warningsOf(*before);
        std::ranges::move(warningsOf(*after), std::back_inserter(report.warnings));
        if (!before->capture()->heap() != !after->capture()->heap()) {
            report.warnings.emplace_back(
                "Only one side has a heap, so the heaps are not compared. Capture both with --detail heap.");
        }
        return print(report, options.form);
    });
}

} // namespace

Command diffCommand() {
    return makeCommand("diff", "Show what changed from one source to another", run);
}

} // namespace fragscope::cli

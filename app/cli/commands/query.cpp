#include "engine/query/query.h"

#include "app/cli/input.h"
#include "engine/base/text.h"

namespace fragscope::cli {
namespace {

struct Options {
    SourceReport report;
    std::string statement;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.text(statement, {"SQL", Required, "One SELECT statement"});
    }
};

Result<ExitStatus> run(const Options& options) {
    // The heap is read, and a trace replayed, only for a statement that may ask about them.
    const auto isNamed = [&](std::string_view view) { return containsIgnoringCase(options.statement, view); };
    const bool needsHeap = std::ranges::any_of(std::array{"findings", "allocators", "arenas", "kinds"}, isNamed);
    SourceReport report = options.report;
    report.reading.usualDetail = needsHeap ? Detail::Heap : Detail::Counters;
    report.reading.leaks = isNamed("findings") ? LeakCheck::IfCheap : LeakCheck::No;
    const auto answer = [&](const Subject& subject) {
        const auto entries =
            subject.source.isLive() ? std::vector{entryFor(subject.chosen.titled, 1)} : subject.source.entries;
        return (isNamed("findings") ? growthUpTo(subject) : nullptr)
            .and_then([&](const std::shared_ptr<const Finding>& growth) {
                Progress progress;
                return runQuery({subject.capture(), entries, subject.traced, growth}, options.statement, progress);
            })
            .map([](Table&& rows) { return Report{.tables = {std::move(rows)}}; });
    };
    const auto subject = report.open();
    return printReportOn(needsHeap || isNamed("call_sites") ? subject.and_then(replayTrace) : subject, answer,
                         report.form);
}

} // namespace

Command queryCommand() {
    return makeCommand("query", "Run read-only SQL over the regions, the captures, the findings and the heap", run);
}

} // namespace fragscope::cli

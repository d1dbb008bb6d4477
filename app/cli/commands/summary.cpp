#include "app/cli/input.h"
#include "engine/report/reports/summary_report.h"

namespace fragscope::cli {
namespace {

struct Options {
    SourceReport report;
    Contents contents = Contents::LeftOut;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        declareContents(parameters, contents, "Also show the command line, which can hold secrets");
    }
};

Result<ExitStatus> run(const Options& options) {
    const auto reportOn = [&](const Subject& subject) {
        const Source& source = subject.source;
        const SourceFacts facts{std::max<std::size_t>(source.entries.size(), 1),
                                source.file ? std::optional(source.file->holdsCommandLines()) : std::nullopt};
        const HeapPtr heap = heapOf(*subject.capture(), subject.traced.get());
        return summaryReport(subject.chosen.titled, summarize(*subject.capture(), heap.get()), heap.get(), facts,
                             options.contents);
    };
    return options.report.print([&](const Subject& subject) { return replayTrace(subject).map(reportOn); });
}

} // namespace

Command summaryCommand() {
    return makeCommand("summary", "Show where the RAM went, the headline figures, the limits and the sums by type",
                       run);
}

} // namespace fragscope::cli

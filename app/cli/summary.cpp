#include "app/cli/command.h"
#include "engine/report/reports/summary_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnSource(arguments, [&](const OpenedSource& source) {
        const SourceFacts facts{std::max<std::size_t>(source.entries.size(), 1),
                                source.recording ? std::optional(source.recording->holdsCommandLines()) : std::nullopt};
        return summaryReport(source.chosen(), facts, contentsOf(arguments));
    });
}

} // namespace

Command summaryCommand() {
    return {"summary", "Show the headline figures, the limits and the sums by type",
            withOutputOptions(withSourceOptions(
                {sourceParameter(), contentsOption("Also show the command line, which can hold secrets")})),
            run};
}

} // namespace fragscope::cli

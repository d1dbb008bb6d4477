#include "app/cli/command.h"
#include "engine/report/reports/trace_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnTrace(arguments, [&](const OpenedSource& source) -> Result<Report> {
        Report report = eventsReport(source.traced);
        if (!arguments.has("--calls")) {
            report.tables = arguments.has("--csv") ? std::vector{mappingTable(source.traced)} : report.tables;
            return report;
        }
        Progress progress;
        return source.recording->mappingCalls(source.entries[source.chosenEntry], progress)
            .map([&](std::vector<Event>&& calls) {
                report.tables = {callTable(source.traced, std::move(calls))};
                return report;
            });
    });
}

} // namespace

Command eventsCommand() {
    return {
        "events", "Say who made each mapping of a trace, and which calls failed",
        withOutputOptions({traceParameter(), {"--calls", Parameter::Arity::Flag, "List every mapping call instead"}}),
        run};
}

} // namespace fragscope::cli

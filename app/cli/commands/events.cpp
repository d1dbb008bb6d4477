#include "app/cli/input.h"
#include "engine/report/reports/trace_report.h"
#include "engine/store/reader/trace_player.h"

namespace fragscope::cli {
namespace {

struct Options {
    TraceReport report;
    bool calls = false;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.flag(calls, "--calls", "List every mapping call instead");
    }
};

Result<ExitStatus> run(const Options& options) {
    return options.report.print([&](const Subject& subject) -> Result<Report> {
        Report report = eventsReport(subject.traced);
        const std::optional<CaptureEntry>& entry = subject.chosen.entry;
        if (!options.calls || !entry) {
            report.tables = options.report.form.csv ? std::vector{mappingTable(subject.traced)} : report.tables;
            return report;
        }
        Progress progress;
        return TracePlayer(subject.source.file).mappingCalls(*entry, progress).map([&](std::vector<Event>&& calls) {
            report.tables = {callTable(subject.traced, std::move(calls))};
            return report;
        });
    });
}

} // namespace

Command eventsCommand() {
    return makeCommand("events", "Show the call site of each mapping in a trace, and the calls that failed", run);
}

} // namespace fragscope::cli

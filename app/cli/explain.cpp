#include "app/cli/command.h"
#include "engine/analysis/findings/growth.h"
#include "engine/report/reports/findings_report.h"

namespace fragscope::cli {
namespace {

Result<std::optional<Finding>> growthIn(const OpenedSource& source) {
    if (!source.recording) {
        return std::nullopt;
    }
    Progress progress;
    return findGrowth(historyOf(source.entries, source.entries[source.chosenEntry]),
                      [&](const CaptureEntry& entry) { return source.recording->load(entry, progress); });
}

Result<ExitStatus> run(const Arguments& arguments) {
    bool found = false;
    const auto makeReport = [&](const OpenedSource& source) {
        return growthIn(source).map([&](const std::optional<Finding>& growth) {
            const Capture& capture = *source.chosen().capture;
            const Summary summary = summarize(capture);
            const Explanation explanation =
                explain(capture, summary, {growth ? &*growth : nullptr, source.traced.get()});
            found = !explanation.findings.empty();
            return findingsReport(explanation, summary.figures);
        });
    };
    return reportOnSource(arguments, makeReport, {.withTrace = true}).map([&](ExitStatus printed) {
        return found && arguments.has("--check") ? ExitStatus::NegativeAnswer : printed;
    });
}

} // namespace

Command explainCommand() {
    return {"explain", "Say what is wrong with the address space, and what to do next",
            withOutputOptions(withSourceOptions(
                {sourceParameter(), {"--check", Parameter::Arity::Flag, "Exit with status 1 if there is a finding"}})),
            run};
}

} // namespace fragscope::cli

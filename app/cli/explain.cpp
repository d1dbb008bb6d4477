#include "app/cli/command.h"
#include "engine/report/findings_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    bool found = false;
    const auto makeReport = [&](const OpenedSource& source) {
        const Capture& capture = *source.chosen().capture;
        const Summary summary = summarize(capture);
        const Explanation explanation = explain(capture, summary);
        found = !explanation.findings.empty();
        return findingsReport(explanation, summary.figures);
    };
    return reportOnSource(arguments, makeReport).map([&](ExitStatus printed) {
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

#include "app/cli/input.h"
#include "engine/report/reports/findings_report.h"

namespace fragscope::cli {
namespace {

struct Options {
    SourceReport report{.reading = {.usualDetail = Detail::Heap, .leaks = LeakCheck::IfCheap}};
    bool check = false;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.flag(check, "--check", "Exit with status 1 if there is a finding");
    }
};

Result<ExitStatus> run(const Options& options) {
    bool found = false;
    const auto makeReport = [&](const Subject& subject) {
        return growthUpTo(subject).map([&](const std::shared_ptr<const Finding>& growth) {
            const Summary summary = summarize(*subject.capture());
            const Explanation explanation = explain(*subject.capture(), summary, {growth.get(), subject.traced.get()});
            found = !explanation.findings.empty();
            return findingsReport(explanation, summary.figures);
        });
    };
    return printReportOn(options.report.open().and_then(replayTrace), makeReport, options.report.form)
        .map([&](ExitStatus printed) { return found && options.check ? ExitStatus::NegativeAnswer : printed; });
}

} // namespace

Command explainCommand() {
    return makeCommand("explain", "Say what is wrong with the address space or the heap, and what to do next", run);
}

} // namespace fragscope::cli

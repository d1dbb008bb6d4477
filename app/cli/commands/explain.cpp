#include "app/cli/input.h"
#include "engine/report/reports/findings_report.h"

#include <utility>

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

Result<Explanation> explainOne(const Subject& subject) {
    return growthUpTo(subject).map([&](const std::shared_ptr<const Finding>& growth) {
        const Capture& capture = *subject.capture();
        return explain(capture, summaryOf(subject), {growth.get(), subject.traced.get()});
    });
}

/// The subject alone if it was picked, and otherwise each process of its file at its last capture. The subject is left
/// at the last of them.
Result<std::vector<ExplainedProcess>> explainAll(Subject& subject) {
    const std::vector<CaptureEntry> entries =
        subject.source.picked ? std::vector<CaptureEntry>() : lastOfEachProcess(subject.source);
    std::vector<ExplainedProcess> all;
    RepeatFilter filter;
    for (std::size_t i = 0; i < std::max<std::size_t>(entries.size(), 1); ++i) {
        Progress progress;
        if (entries.size() > 1) {
            const auto loaded = loadCapture(subject.source, entries[i], progress);
            if (!loaded) {
                return fail(loaded.error());
            }
            subject.chosen = {*loaded, entries[i]};
            subject.traced = nullptr;
        }
        auto explanation = replayTrace(std::exchange(subject, {})).and_then([&](Subject&& replayed) {
            subject = std::move(replayed);
            return explainOne(subject);
        });
        if (!explanation) {
            return fail(explanation.error());
        }
        filter.dropRepeats(*subject.capture(), explanation->findings);
        all.push_back({subject.capture()->process(), std::move(*explanation)});
    }
    return all;
}

Result<ExitStatus> run(const Options& options) {
    auto subject = options.report.open();
    return subject.and_then(explainAll).and_then([&](const std::vector<ExplainedProcess>& all) {
        const bool found =
            std::ranges::any_of(all, [](const ExplainedProcess& one) { return !one.explanation.findings.empty(); });
        return printReportOn(
                   subject, [&](const Subject&) { return findingsReport(all); }, options.report.form)
            .map([&](ExitStatus printed) { return found && options.check ? ExitStatus::NegativeAnswer : printed; });
    });
}

} // namespace

Command explainCommand() {
    return makeCommand("explain", "Say what is wrong with the address space or the memory, and what to do next", run);
}

} // namespace fragscope::cli

#include "app/cli/input.h"
#include "engine/report/reports/heap_report.h"

namespace fragscope::cli {
namespace {

struct Options {
    SourceReport report{.reading = {.usualDetail = Detail::Heap}};
    HeapQuestion question;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.flag(question.leaks, "--leaks", "Also find the blocks that nothing points to");
        parameters.flag(question.blocks, "--blocks",
                        "List every block in use instead, or with --leaks every leaked one");
    }
};

Result<ExitStatus> run(const Options& options) {
    SourceReport report = options.report;
    report.reading.leaks = options.question.leaks ? LeakCheck::Yes : LeakCheck::No;
    return printReportOn(
        report.open(lastTracedOf).and_then(replayTrace),
        [&](const Subject& subject) {
            return heapReport(subject.capture(), subject.traced, options.question).map([&](Report&& made) {
                const std::string note = noteOnThePeak(subject);
                made.heading += note.empty() ? "" : ' ' + note;
                return std::move(made);
            });
        },
        report.form);
}

} // namespace

Command heapCommand() {
    return makeCommand("heap", "Show what is in use in a heap, what a trim would give back, and what pins the rest",
                       run);
}

} // namespace fragscope::cli

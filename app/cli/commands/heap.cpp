#include "app/cli/input.h"
#include "engine/report/reports/heap_report.h"

namespace fragscope::cli {
namespace {

struct Options {
    TraceReport report;
    bool blocks = false;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.flag(blocks, "--blocks", "List every live block instead");
    }
};

Result<ExitStatus> run(const Options& options) {
    return options.report.print([&](const Subject& subject) -> Result<Report> {
        const std::optional<HeapUse>& heap = subject.traced->heap;
        if (!heap) {
            return fail(Cause::BadInput, options.report.file + " holds the mapping calls, and not the heap's.",
                        "Trace again with --heap.");
        }
        Report report = heapReport(subject.traced, *heap);
        if (options.blocks) {
            report.tables = {blockTable(subject.traced, *heap)};
        }
        return report;
    });
}

} // namespace

Command heapCommand() {
    return makeCommand("heap", "Show the live blocks of a traced heap, and those that keep it from shrinking", run);
}

} // namespace fragscope::cli

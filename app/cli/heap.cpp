#include "app/cli/command.h"
#include "engine/report/reports/heap_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnTrace(arguments, [&](const OpenedSource& source) -> Result<Report> {
        const std::optional<HeapUse>& heap = source.traced->heap;
        if (!heap) {
            return fail(Cause::BadInput, arguments.value("FILE") + " holds the mapping calls, and not the heap's.",
                        "Trace again with --heap.");
        }
        Report report = heapReport(source.traced, *heap);
        if (arguments.has("--blocks")) {
            report.tables = {blockTable(source.traced, *heap)};
        }
        return report;
    });
}

} // namespace

Command heapCommand() {
    return {
        "heap", "Say what is live in a traced heap, and what pins it",
        withOutputOptions({traceParameter(), {"--blocks", Parameter::Arity::Flag, "List every live block instead"}}),
        run};
}

} // namespace fragscope::cli

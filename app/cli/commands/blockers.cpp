#include "app/cli/input.h"
#include "engine/analysis/space/free_space.h"
#include "engine/report/reports/fit_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const SourceReport& options) {
    return options.print([](const Subject& subject) {
        const CapturePtr& capture = subject.capture();
        return requireKnownFreeSpace(*capture).map(
            [&] { return Report{.tables = {blockerTable(capture, rankBlockers(*capture))}}; });
    });
}

} // namespace

Command blockersCommand() {
    return makeCommand(
        "blockers",
        "List the allocations that split free space, ranked by the free block that moving each would create", run);
}

} // namespace fragscope::cli

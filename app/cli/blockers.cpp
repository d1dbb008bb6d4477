#include "app/cli/command.h"
#include "engine/analysis/space/free_space.h"
#include "engine/report/reports/fit_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnSource(arguments, [](const OpenedSource& source) {
        const CapturePtr& capture = source.chosen().capture;
        return requireKnownFreeSpace(*capture).map(
            [&] { return Report{.tables = {blockerTable(capture, rankBlockers(*capture))}}; });
    });
}

} // namespace

Command blockersCommand() {
    return {"blockers", "Rank what bounds free space by the block that moving it would open",
            withOutputOptions(withSourceOptions({sourceParameter()})), run};
}

} // namespace fragscope::cli

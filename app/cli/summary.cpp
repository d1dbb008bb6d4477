#include "app/cli/command.h"
#include "engine/report/summary_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnSource(arguments, [](const OpenedSource& source) {
        return summaryReport(source.chosen(), std::max<std::size_t>(source.entries.size(), 1));
    });
}

} // namespace

Command summaryCommand() {
    return {"summary", "Show the headline figures, the limits and the sums by type",
            withOutputOptions(withSourceOptions({sourceParameter()})), run};
}

} // namespace fragscope::cli

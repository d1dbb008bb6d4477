#include "app/cli/command.h"
#include "engine/report/region_tables.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnSource(
        arguments, [](const OpenedSource& source) { return Report{.tables = {regionTable(source.chosen().capture)}}; });
}

} // namespace

Command regionsCommand() {
    return {"regions", "List every region, free ones too", withOutputOptions(withSourceOptions({sourceParameter()})),
            run};
}

} // namespace fragscope::cli

#include "app/cli/command.h"
#include "engine/report/reports/capture_tables.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnSource(
        arguments, [](const OpenedSource& source) { return Report{.tables = {moduleTable(source.chosen().capture)}}; });
}

} // namespace

Command modulesCommand() {
    return {"modules", "List the loaded program and libraries",
            withOutputOptions(withSourceOptions({sourceParameter()})), run};
}

} // namespace fragscope::cli

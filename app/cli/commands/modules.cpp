#include "app/cli/input.h"
#include "engine/report/reports/capture_tables.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const SourceReport& options) {
    return options.print([](const Subject& subject) { return Report{.tables = {moduleTable(subject.capture())}}; });
}

} // namespace

Command modulesCommand() {
    return makeCommand("modules", "List the loaded program and libraries", run);
}

} // namespace fragscope::cli

#include "app/cli/command.h"
#include "engine/report/process_table.h"
#include "engine/scan/scan.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return listProcesses().and_then([&](std::vector<ListedProcess>&& processes) {
        return print({.tables = {processTable(std::move(processes))}}, arguments);
    });
}

} // namespace

Command listCommand() {
    return {"list", "List the running processes", withOutputOptions({}), run};
}

} // namespace fragscope::cli

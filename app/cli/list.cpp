#include "app/cli/command.h"
#include "engine/report/reports/process_table.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    Progress progress;
    return probeFor(arguments)
        .and_then([&](const ProbePtr& machine) { return machine->list(progress); })
        .and_then([&](std::vector<ListedProcess>&& processes) {
            return print({.tables = {processTable(std::move(processes))}}, arguments);
        });
}

} // namespace

Command listCommand() {
    return {"list", "List the running processes", withOutputOptions({viaOption()}), run};
}

} // namespace fragscope::cli

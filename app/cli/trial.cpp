#include "engine/trace/trial.h"

#include "app/cli/command.h"
#include "engine/os/program.h"
#include "engine/report/reports/trial_report.h"

#include <iostream>

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    if (!arguments.has("COMMAND")) {
        return fail(Cause::BadInput, "There is nothing to try.", "Give a command after --.");
    }
    catchInterruptions();
    const auto announce = [](const std::string& allocator) {
        std::cerr << "fragscope-cli: Trying " << allocator << ".\n";
    };
    return runTrial({.command = arguments.values("COMMAND"), .streams = Subprocess::Streams::Aside}, announce,
                    interruption())
        .and_then([&](const Trial& trial) { return print(trialReport(trial), arguments); });
}

} // namespace

Command trialCommand() {
    return {"trial", "Run a command under each allocator, and say whether one helps",
            withOutputOptions({{"COMMAND", Parameter::Arity::AfterDashes,
                                "The command to run. It gets no input, and its output goes to standard error"}}),
            run};
}

} // namespace fragscope::cli

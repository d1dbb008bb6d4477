#include "engine/trace/trial.h"

#include "app/cli/output.h"
#include "engine/os/program.h"
#include "engine/report/reports/trial_report.h"

namespace fragscope::cli {
namespace {

struct Options {
    std::vector<std::string> command;
    Form form;

    void declare(Parameters& parameters) {
        parameters.words(command, {"COMMAND", AfterDashes,
                                   "The command to run. It gets no input, and its output goes to standard error"});
        form.declare(parameters);
    }
};

Result<ExitStatus> run(const Options& options) {
    if (options.command.empty()) {
        return fail(Cause::BadInput, "There is nothing to try.", "Give a command after --.");
    }
    catchInterruptions();
    const auto announce = [](const std::string& allocator) { say("Trying " + allocator + '.'); };
    return runTrial({.command = options.command, .streams = Subprocess::Streams::Aside}, announce, interruption())
        .and_then([&](const Trial& trial) { return print(trialReport(trial), options.form); });
}

} // namespace

Command trialCommand() {
    return makeCommand("trial", "Run a command under each allocator and setting, and say whether one helps", run);
}

} // namespace fragscope::cli

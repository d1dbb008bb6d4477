#pragma once

#include "app/cli/parameters.h"

#include <memory>

namespace fragscope::cli {

using enum Parameter::Arity;

/// "trace" is an exception: it exits with the status of the traced command.
enum class ExitStatus : int { Done = 0, NegativeAnswer = 1, Error = 2 }; // NOLINT(performance-enum-size)

struct Command {
    std::string name;
    std::string summary;
    Parameters parameters;
    /// Called after the given parameters have been assigned.
    std::function<Result<ExitStatus>()> run;
};

/// `Options` has a member for each parameter, and a function declare(Parameters&) that ties them together.
template <typename Options>
Command makeCommand(const std::string& name, const std::string& summary, Result<ExitStatus> (*run)(const Options&)) {
    const auto options = std::make_shared<Options>();
    Command command{name, summary, {}, [options, run] { return run(*options); }};
    options->declare(command.parameters);
    return command;
}

Command blockersCommand();
Command captureCommand();
Command diffCommand();
Command doctorCommand();
Command eventsCommand();
Command explainCommand();
Command exportCommand();
Command fitCommand();
Command heapCommand();
Command listCommand();
Command modulesCommand();
Command queryCommand();
Command receiveCommand();
Command recordCommand();
Command regionsCommand();
Command stringsCommand();
Command reportCommand();
Command serveCommand();
Command summaryCommand();
Command traceCommand();
Command treeCommand();
Command trialCommand();

} // namespace fragscope::cli

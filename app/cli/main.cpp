#include "app/cli/command.h"
#include "engine/base/text.h"
#include "engine/os/program.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace fragscope::cli {
namespace {

CLI::Option* declare(CLI::App& parser, const Parameter& parameter) {
    if (parameter.arity == AfterDashes) {
        parser.footer("-- " + parameter.name + "...\n  " + parameter.help);
        return nullptr;
    }
    if (parameter.arity == Flag) {
        return parser.add_flag(parameter.name, parameter.help);
    }
    CLI::Option* const option = parser.add_option(parameter.name, parameter.help)->type_name(parameter.placeholder);
    option->required(parameter.arity == Required || parameter.arity == OneOrMore);
    if (parameter.arity == OneOrMore || parameter.arity == Any) {
        option->expected(1, -1)->allow_extra_args();
    } else if (parameter.arity == Repeated) {
        option->take_all();
    }
    if (!parameter.choices.empty()) {
        option->check(CLI::IsMember(parameter.choices));
    }
    return option;
}

const Command* commandNamed(std::span<const Command> commands, const std::string& name) {
    const auto found = std::ranges::find(commands, name, &Command::name);
    return found == commands.end() ? nullptr : &*found;
}

const Parameter* launchOf(const Command& command) {
    const std::vector<Parameter>& all = command.parameters.all();
    const auto found = std::ranges::find(all, AfterDashes, &Parameter::arity);
    return found == all.end() ? nullptr : &*found;
}

/// Removes "--" and the words after it, and returns those words. The parser would take them for its own arguments.
std::vector<std::string> takeLaunch(std::vector<std::string>& words) {
    const auto dashes = std::ranges::find(words, "--");
    std::vector<std::string> launch(dashes == words.end() ? dashes : dashes + 1, words.end());
    words.erase(dashes, words.end());
    return launch;
}

Result<ExitStatus> run(std::vector<std::string> words) {
    const std::array commands{listCommand(),    captureCommand(), summaryCommand(), treeCommand(),     regionsCommand(),
                              modulesCommand(), explainCommand(), fitCommand(),     blockersCommand(), diffCommand(),
                              queryCommand(),   recordCommand(),  receiveCommand(), exportCommand(),   traceCommand(),
                              eventsCommand(),  heapCommand(),    trialCommand(),   stringsCommand(),  reportCommand(),
                              doctorCommand(),  serveCommand()};
    CLI::App parser("Reports on a process's address space, and on what breaks it up.", "fragscope-cli");
    parser.set_version_flag("--version", "fragscope-cli " FRAGSCOPE_VERSION);
    parser.require_subcommand(0, 1);
    // Otherwise, on Windows, a path that starts with a slash is taken for an option.
    parser.allow_windows_style_options(false);
    const std::string first = words.empty() ? "--" : words.front();
    const Command* const command = commandNamed(commands, first);
    std::map<const Parameter*, const CLI::Option*> options;
    for (const Command& each : commands) {
        CLI::App* const subparser = parser.add_subcommand(each.name, each.summary)->group("Subcommands");
        // Declaring the parameters of every command would take a tenth of the time to start.
        for (const Parameter& parameter :
             &each == command ? std::span(each.parameters.all()) : std::span<const Parameter>()) {
            options[&parameter] = declare(*subparser, parameter);
        }
    }
    if (command == nullptr && !first.starts_with('-')) {
        return fail(Cause::BadInput, '"' + first + "\" is not a command.", "Run with --help for a list.");
    }
    const Parameter* const launch = command == nullptr ? nullptr : launchOf(*command);
    const std::vector<std::string> launched = launch ? takeLaunch(words) : std::vector<std::string>();
    try {
        parser.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
        parser.exit(request);
        return ExitStatus::Done;
    } catch (const CLI::ParseError& error) {
        return fail(Cause::BadInput, std::string(error.what()) + '.',
                    launch ? "A command to run goes after --. Run with --help for usage."
                           : "Run with --help for usage.");
    }

    if (command == nullptr) {
        std::cerr << parser.help();
        return fail(Cause::BadInput, "Name a command.");
    }
    for (const Parameter& parameter : command->parameters.all()) {
        const std::vector<std::string>& given = &parameter == launch ? launched : options[&parameter]->results();
        if (const auto assigned = given.empty() ? Result<void>() : parameter.assign(given); !assigned) {
            return fail(assigned.error());
        }
    }
    return command->run();
}

} // namespace
} // namespace fragscope::cli

int main(int argc, char** argv) {
    using namespace fragscope;
    std::ios::sync_with_stdio(false);
    try {
        const auto status = cli::run(startProgram(argc, argv));
        if (status) {
            return static_cast<int>(*status);
        }
        std::cerr << "fragscope-cli: " << printable(status.error().text()) << '\n';
    } catch (const std::exception& exception) {
        std::cerr << "fragscope-cli: " << exception.what() << '\n';
    }
    return static_cast<int>(cli::ExitStatus::Error);
}

#pragma once

#include "engine/report/table/table.h"
#include "engine/source/source.h"
#include "engine/store/output/output_file.h"

#include <map>

namespace fragscope::cli {

/// "trace" exits with whatever its command did.
enum class ExitStatus : int { Done = 0, NegativeAnswer = 1, Error = 2 }; // NOLINT(performance-enum-size)

/// Commands describe their arguments as data, so that only main.cpp has to compile the parser.
struct Parameter {
    /// Any is for a positional one, and Repeated for an option. AfterDashes takes all the words after "--".
    enum class Arity : std::uint8_t { Flag, Optional, Required, OneOrMore, Any, Repeated, AfterDashes };

    /// "SOURCE" for a positional one; "--json" or "-o,--output" for an option.
    std::string name;
    Arity arity = Arity::Required;
    std::string help;
    /// What stands for an option's value in the help.
    std::string placeholder;
    /// The values allowed, if they are few.
    std::vector<std::string> choices;
};

/// What was given, by Parameter::name.
class Arguments {
public:
    void set(const std::string& name, std::vector<std::string> values) { values_[name] = std::move(values); }

    bool has(const std::string& name) const { return values_.contains(name); }
    /// Empty if it was not given.
    std::string value(const std::string& name) const { return has(name) ? values(name).back() : std::string(); }
    std::vector<std::string> values(const std::string& name) const {
        return has(name) ? values_.at(name) : std::vector<std::string>();
    }

private:
    std::map<std::string, std::vector<std::string>> values_;
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<Parameter> parameters;
    Result<ExitStatus> (*run)(const Arguments&) = nullptr;
};

Command blockersCommand();
Command captureCommand();
Command diffCommand();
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
Command serveCommand();
Command summaryCommand();
Command traceCommand();
Command trialCommand();

template <typename Enum>
std::vector<std::string> choicesOf() {
    return {enumNames<Enum>.begin(), enumNames<Enum>.end()};
}

/// Leaves `value` as it is if the option was not given. An error names the option.
template <typename Parser, typename Value>
Result<void> readOption(const Arguments& arguments, const std::string& name, const Parser& parse, Value& value) {
    if (!arguments.has(name)) {
        return {};
    }
    const auto parsed = parse(arguments.value(name));
    if (!parsed) {
        return fail(parsed.error().cause, name + ": " + parsed.error().message, parsed.error().advice);
    }
    value = *parsed;
    return {};
}

constexpr const char* outputOption = "-o,--output";

Parameter forceOption();
/// For the file that `option` names. `command` is this one's name.
OutputRequest outputRequest(const Arguments& arguments, std::string_view command, Writing writing,
                            FileKind kind = FileKind::Captures, const std::string& option = outputOption);
/// A sentence on standard error, unless it is empty.
void say(std::string_view sentence);

Parameter contentsOption(std::string help = "Also save the arguments of the programs, which can be secret");
Contents contentsOf(const Arguments& arguments);

Parameter viaOption();
/// The machine that it leads to, or this one.
Result<ProbePtr> probeFor(const Arguments& arguments);

Parameter sourceParameter(std::string name = "SOURCE");
/// Each adds the options that the function below it reads.
std::vector<Parameter> withSourceOptions(std::vector<Parameter> parameters);
Result<OpenedSource> open(const std::string& source, const Arguments& arguments, SourceOptions options = {});

std::vector<Parameter> withOutputOptions(std::vector<Parameter> parameters);
Result<ExitStatus> print(const Report& report, const Arguments& arguments);

/// Those of the source and of its chosen capture.
std::vector<std::string> warningsOf(const OpenedSource& source);
void printWarnings(std::span<const std::string> warnings);

/// The whole of a command that reports on one SOURCE.
Result<ExitStatus> reportOnSource(const Arguments& arguments,
                                  const std::function<Result<Report>(const OpenedSource&)>& makeReport,
                                  const SourceOptions& options = {});

/// The same for one that reports on a trace, which is its FILE.
Parameter traceParameter();
Result<ExitStatus> reportOnTrace(const Arguments& arguments,
                                 const std::function<Result<Report>(const OpenedSource&)>& makeReport);

} // namespace fragscope::cli

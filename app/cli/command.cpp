#include "app/cli/command.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/os/files.h"
#include "engine/os/program.h"
#include "engine/remote/remote.h"
#include "engine/report/writers/writers.h"

#include <iostream>

namespace fragscope::cli {

Parameter forceOption() {
    return {"--force", Parameter::Arity::Flag, "Replace a file even if it is read-only or of another kind"};
}

OutputRequest outputRequest(const Arguments& arguments, std::string_view command, Writing writing, FileKind kind,
                            const std::string& option) {
    return {pathFromUtf8(arguments.value(option)),
            "fragscope-cli " + std::string(command),
            kind,
            writing,
            arguments.has("--force") ? Overwrite::EvenReadOnly : Overwrite::OwnKind,
            "Choose another name, or add --force to replace it."};
}

void say(std::string_view sentence) {
    if (!sentence.empty()) {
        std::cerr << "fragscope-cli: " << printable(sentence) << '\n';
    }
}

Parameter contentsOption(std::string help) {
    return {"--contents", Parameter::Arity::Flag, std::move(help)};
}

Contents contentsOf(const Arguments& arguments) {
    return arguments.has("--contents") ? Contents::Included : Contents::LeftOut;
}

Parameter viaOption() {
    return {"--via", Parameter::Arity::Optional,
            R"(Look for processes on another machine, through "ssh HOST", "adb shell" or "docker exec -i NAME")",
            "COMMAND"};
}

Result<ProbePtr> probeFor(const Arguments& arguments) {
    return arguments.has("--via") ? connectVia(arguments.value("--via"), interruption()) : thisMachine();
}

Parameter sourceParameter(std::string name) {
    return {std::move(name), Parameter::Arity::Required,
            "A pid, a process name, a capture file, a dump or listing, FILE@N, or - for standard input"};
}

std::vector<Parameter> withSourceOptions(std::vector<Parameter> parameters) {
    parameters.push_back({"--detail", Parameter::Arity::Optional,
                          "How much to read of a live process (default: counters)", "LEVEL", choicesOf<Detail>()});
    parameters.push_back(
        {"--process", Parameter::Arity::Optional, "Which process of a file that holds several", "PID|NAME"});
    parameters.push_back({"--bits",
                          Parameter::Arity::Optional,
                          "The width of the process in a dump or listing (default: stated or inferred)",
                          "BITS",
                          {"32", "64"}});
    parameters.push_back({"--ceiling", Parameter::Arity::Optional,
                          "Where its address space ends, such as 3G or 0xc0000000 (default: stated or inferred)",
                          "ADDRESS"});
    parameters.push_back(viaOption());
    return parameters;
}

Result<OpenedSource> open(const std::string& source, const Arguments& arguments, SourceOptions options) {
    Progress progress;
    options.detail = enumNamed<Detail>(arguments.value("--detail")).value_or(Detail::Counters);
    options.process = arguments.value("--process");
    options.bits = parseNumber<int>(arguments.value("--bits"));
    auto opened = readOption(arguments, "--ceiling", parseSize, options.ceiling)
                      .and_then([&] { return probeFor(arguments); })
                      .and_then([&](const ProbePtr& machine) {
                          options.machine = machine;
                          return openSource(source, options, progress);
                      });
    if (opened && opened->isLive() && (options.bits || options.ceiling)) {
        return fail(Cause::BadInput,
                    "--bits and --ceiling are for dumps and listings, and this source is a live process.");
    }
    return opened;
}

std::vector<Parameter> withOutputOptions(std::vector<Parameter> parameters) {
    parameters.push_back({"--json", Parameter::Arity::Flag, "Print JSON"});
    parameters.push_back({"--csv", Parameter::Arity::Flag, "Print the table as CSV"});
    return parameters;
}

Result<ExitStatus> print(const Report& report, const Arguments& arguments) {
    if (arguments.has("--json") && arguments.has("--csv")) {
        return fail(Cause::BadInput, "--json and --csv exclude each other.");
    }
    if (arguments.has("--json")) {
        writeJson(std::cout, report);
    } else {
        printWarnings(report.warnings);
        arguments.has("--csv") ? writeCsv(std::cout, report.tables.front()) : writeText(std::cout, report);
    }
    if (!std::cout.flush()) {
        return fail(Cause::System, "Cannot write to standard output.");
    }
    return ExitStatus::Done;
}

std::vector<std::string> warningsOf(const OpenedSource& source) {
    std::vector<std::string> warnings = source.warnings;
    if (!source.captures.empty()) {
        std::ranges::copy(fragscope::warningsOf(*source.chosen().capture), std::back_inserter(warnings));
    }
    if (!source.unfinished.empty()) {
        warnings.push_back(source.unfinished);
    }
    if (source.traced) {
        std::ranges::copy(fragscope::warningsOf(*source.traced), std::back_inserter(warnings));
    }
    if (source.inferred) {
        warnings.emplace_back("If what was inferred is wrong, set it with --bits or --ceiling.");
    }
    return warnings;
}

void printWarnings(std::span<const std::string> warnings) {
    for (const std::string& warning : warnings) {
        say("warning: " + warning);
    }
}

Result<ExitStatus> reportOnSource(const Arguments& arguments,
                                  const std::function<Result<Report>(const OpenedSource&)>& makeReport,
                                  const SourceOptions& options) {
    return open(arguments.value("SOURCE"), arguments, options)
        .and_then([&](const OpenedSource& source) -> Result<ExitStatus> {
            if (source.isLive() && arguments.has("--process")) {
                return fail(Cause::BadInput, "--process picks from a file, and this source is a live process.");
            }
            return makeReport(source).and_then([&](Report&& report) {
                report.warnings = warningsOf(source);
                return print(report, arguments);
            });
        });
}

Parameter traceParameter() {
    return {"FILE", Parameter::Arity::Required, "A trace, or FILE@N for its capture N (default: the last)"};
}

Result<ExitStatus> reportOnTrace(const Arguments& arguments,
                                 const std::function<Result<Report>(const OpenedSource&)>& makeReport) {
    Arguments asSource = arguments;
    asSource.set("SOURCE", arguments.values("FILE"));
    const auto ifTraced = [&](const OpenedSource& source) {
        return source.traced ? makeReport(source)
                             : fail(Cause::BadInput, arguments.value("FILE") + " is not a trace.",
                                    R"(Make one with "fragscope-cli trace -o FILE -- COMMAND".)");
    };
    return reportOnSource(asSource, ifTraced, {.withTrace = true, .prefersTrace = true});
}

} // namespace fragscope::cli

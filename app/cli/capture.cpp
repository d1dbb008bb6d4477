#include "app/cli/command.h"
#include "engine/os/files.h"
#include "engine/store/writer/file_composer.h"

namespace fragscope::cli {
namespace {

struct Gathered {
    std::vector<std::pair<TitledCapture, Contents>> captures;
    std::vector<std::string> warnings;
};

Result<void> gather(const std::string& name, const Arguments& arguments, Gathered& all) {
    const auto source = open(name, arguments, {.wholeFile = true});
    if (!source) {
        return fail(source.error());
    }
    const bool isRecording = source->recording && source->recording->hasSamples();
    const bool isOutput = isSameFile(source->path, arguments.value(outputOption));
    if (isOutput && (isRecording || !source->recording)) {
        return fail(Cause::BadInput,
                    source->path + (isRecording ? " is a recording" : " is another tool's file") +
                        ", and saving its captures over it would lose the rest.",
                    "Give -o another name.");
    }
    if (isRecording) {
        all.warnings.push_back("Only the captures of " + source->path +
                               " are saved, without its figures or traced calls.");
    }
    for (const TitledCapture& capture : source->captures) {
        // A file that is added to keeps what it has.
        all.captures.emplace_back(capture, isOutput ? Contents::Included : contentsOf(arguments));
    }
    if (arguments.has("--title") && (source->isLive() || arguments.values("SOURCE").size() == 1)) {
        all.captures.back().first.title = arguments.value("--title");
    }
    std::ranges::move(warningsOf(*source), std::back_inserter(all.warnings));
    return {};
}

Result<ExitStatus> captureInto(OutputFile output, const Arguments& arguments) {
    Gathered all;
    for (const std::string& name : arguments.values("SOURCE")) {
        if (const auto gathered = gather(name, arguments, all); !gathered) {
            return fail(gathered.error());
        }
    }
    const auto addAll = [&all](FileComposer& file) {
        for (const auto& [capture, contents] : all.captures) {
            file.add(capture, contents);
        }
        return Result<void>();
    };
    return composeFile(output, addAll).and_then([&] {
        say(output.keptNote());
        return print({.fields = {{"file", "", Format::Path, arguments.value(outputOption)},
                                 {"capture_count", "", Format::Count, all.captures.size()}},
                      .warnings = all.warnings},
                     arguments);
    });
}

bool readsItsOutput(const Arguments& arguments) {
    const std::string output = arguments.value(outputOption);
    return std::ranges::any_of(arguments.values("SOURCE"),
                               [&](const std::string& source) { return isSameFile(source, output); });
}

Result<ExitStatus> run(const Arguments& arguments) {
    if (arguments.value(outputOption) == "-") {
        return fail(Cause::BadInput, "A capture cannot go to standard output.", "Give -o the name of a file.");
    }
    OutputRequest request = outputRequest(arguments, "capture", Writing::Once);
    // As in "capture FILE@2 -o FILE".
    request.backup =
        std::ranges::any_of(arguments.values("SOURCE"),
                            [&](const std::string& source) {
                                return isSameFile(source.substr(0, source.rfind('@')), arguments.value(outputOption));
                            })
            ? Backup::OfAnyCapture
            : request.backup;
    if (readsItsOutput(arguments)) {
        request.writing = Writing::Adding;
        // gather() has better advice than --force for an input of another kind.
        request.overwrite = std::max(request.overwrite, Overwrite::AnyKind);
    }
    // Before any source is read, or what another writer adds meanwhile would be lost.
    return OutputFile::claim(std::move(request)).and_then([&](OutputFile&& output) {
        return captureInto(std::move(output), arguments);
    });
}

} // namespace

Command captureCommand() {
    Parameter sources = sourceParameter();
    sources.arity = Parameter::Arity::OneOrMore;
    return {"capture", "Save a capture of each process, and all those of each file, in one file",
            withSourceOptions({sources,
                               {outputOption, Parameter::Arity::Required,
                                "The file to write, replaced once the new one is whole", "FILE"},
                               forceOption(),
                               contentsOption(),
                               {"--title", Parameter::Arity::Optional, "A name for the capture", "TEXT"},
                               {"--json", Parameter::Arity::Flag, "Print what was saved as JSON"}}),
            run};
}

} // namespace fragscope::cli

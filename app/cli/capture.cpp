#include "app/cli/command.h"
#include "engine/store/files.h"
#include "engine/store/save.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    if (arguments.value(outputOption) == "-") {
        return fail(Cause::BadInput, "A capture cannot go to standard output.", "Give -o the name of a file.");
    }
    std::vector<TitledCapture> captures;
    Report report{.fields = {{"file", "", Format::Path, arguments.value(outputOption)}}};
    for (const std::string& name : arguments.values("SOURCE")) {
        const auto source = open(name, arguments, {.wholeFile = true});
        if (!source) {
            return fail(source.error());
        }
        const bool isRecording = source->recording && source->recording->hasSamples();
        if ((isRecording || !source->recording) && isSameFile(source->path, arguments.value(outputOption))) {
            return fail(Cause::BadInput,
                        source->path + (isRecording ? " is a recording" : " is another tool's file") +
                            ", and saving its captures over it would lose the rest.",
                        "Give -o another name.");
        }
        if (isRecording) {
            report.warnings.push_back("Only the captures of " + source->path +
                                      " are saved, without its figures or traced calls.");
        }
        std::ranges::copy(source->captures, std::back_inserter(captures));
        if (arguments.has("--title") && (source->isLive() || arguments.values("SOURCE").size() == 1)) {
            captures.back().title = arguments.value("--title");
        }
        std::ranges::move(warningsOf(*source), std::back_inserter(report.warnings));
    }
    report.fields.push_back({"capture_count", "", Format::Count, captures.size()});
    Progress progress;
    return saveCaptures(pathFromUtf8(arguments.value(outputOption)), captures, progress).and_then([&] {
        return print(report, arguments);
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
                               {"--title", Parameter::Arity::Optional, "A name for the capture", "TEXT"},
                               {"--json", Parameter::Arity::Flag, "Print what was saved as JSON"}}),
            run};
}

} // namespace fragscope::cli

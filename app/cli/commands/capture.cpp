#include "app/cli/input.h"
#include "engine/os/files.h"
#include "engine/store/writer/file_composer.h"

namespace fragscope::cli {
namespace {

struct Options {
    std::vector<std::string> sources;
    Destination output;
    Contents contents = Contents::LeftOut;
    std::optional<std::string> title;
    Reading reading{.leaks = LeakCheck::IfCheap};
    Form form;

    void declare(Parameters& parameters) {
        parameters.words(sources, sourceParameter("SOURCE", OneOrMore));
        output.declare(parameters, Required,
                       "The file to write. An existing file is replaced once the new one is complete");
        declareContents(parameters, contents);
        parameters.text(title, {"--title", Optional, "A name for the capture", "TEXT"});
        parameters.flag(form.json, "--json", "Print what was saved as JSON");
        reading.declare(parameters);
    }
    bool isOutput(std::string_view path) const { return isSameFile(path, output.path.value_or("")); }
};

struct Gathered {
    std::vector<std::pair<TitledCapture, Contents>> captures;
    std::vector<std::string> warnings;
};

Result<void> gather(const Source& source, const Options& options, Gathered& all) {
    Progress progress;
    const auto captures = loadCaptures(source, progress);
    if (!captures) {
        return fail(captures.error());
    }
    const bool isOutput = options.isOutput(source.path);
    if (isOutput && (source.hasSamples() || !source.file)) {
        return fail(Cause::BadInput,
                    source.path + (source.file ? " is a recording" : " is another tool's file") +
                        ", and saving its captures over it would lose the rest.",
                    "Give -o another name.");
    }
    if (source.hasSamples()) {
        all.warnings.push_back("Only the captures of " + source.path +
                               " are saved, without its figures or traced calls.");
    }
    for (const TitledCapture& capture : *captures) {
        // Captures that are already in the output file keep their arguments, even without --contents.
        all.captures.emplace_back(capture, isOutput ? Contents::Included : options.contents);
    }
    if (options.title && (source.isLive() || options.sources.size() == 1)) {
        all.captures.back().first.title = *options.title;
    }
    std::ranges::move(warningsOf(source, captures->back().capture.get()), std::back_inserter(all.warnings));
    return {};
}

Result<ExitStatus> captureInto(OutputFile output, const Options& options) {
    Gathered all;
    for (const std::string& name : options.sources) {
        const auto gathered =
            options.reading.open(name).and_then([&](const Source& source) { return gather(source, options, all); });
        if (!gathered) {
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
        return print({.fields = {{"file", "", Format::Path, options.output.path},
                                 {"capture_count", "", Format::Count, all.captures.size()}},
                      .warnings = all.warnings},
                     options.form);
    });
}

Result<ExitStatus> run(const Options& options) {
    if (options.output.path == "-") {
        return fail(Cause::BadInput, "A capture cannot go to standard output.", "Give -o the name of a file.");
    }
    OutputRequest request = options.output.request("capture", Writing::Once);
    const auto readsOutput = [&](const std::string& source) {
        return options.isOutput(source) || options.isOutput(source.substr(0, source.rfind('@')));
    };
    if (std::ranges::any_of(options.sources, readsOutput)) {
        request.writing = Writing::Adding;
        // "@N" and --process can leave out some of the file's captures, so keep a backup if any is lost.
        request.backup = Backup::OfAnyCapture;
        // gather() has better advice than --force for an input of another kind.
        request.overwrite = std::max(request.overwrite, Overwrite::AnyKind);
    }
    // Claim the output before reading any source. Otherwise what another writer adds meanwhile would be lost.
    return OutputFile::claim(std::move(request)).and_then([&](OutputFile&& output) {
        return captureInto(std::move(output), options);
    });
}

} // namespace

Command captureCommand() {
    return makeCommand("capture", "Capture processes into one file, along with the captures of any files given", run);
}

} // namespace fragscope::cli

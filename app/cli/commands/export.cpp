#include "app/cli/input.h"
#include "engine/base/text.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/report/reports/sample_export.h"
#include "engine/report/writers/profile_writer.h"

#include <iostream>

namespace fragscope::cli {
namespace {

/// "largest-usable" for "largest_usable_bytes".
std::vector<std::string> figureNames() {
    std::vector<std::string> names;
    names.reserve(allGauges.size());
    for (const Gauge gauge : allGauges) {
        names.push_back(gauge == Gauge::Mappings ? "mappings"
                                                 : replaced(replaced(nameOf(gauge), "_bytes", ""), "_", "-"));
    }
    return names;
}

enum class ExportFormat : std::uint8_t { Csv, Pprof, Folded };

Result<ExportFormat> parseFormat(const std::string& word) {
    if (word == "csv") {
        return ExportFormat::Csv;
    }
    return word == "pprof" ? ExportFormat::Pprof : ExportFormat::Folded;
}

struct Options {
    TraceReport input;
    std::optional<ExportFormat> format;
    std::optional<Gauge> figure;
    bool isLong = false;
    bool csv = false;
    Destination output;

    void declare(Parameters& parameters) {
        parameters.text(input.file, {"FILE", Required, "A recording, a vmUsage log, a trace, or - for standard input"});
        parameters.parsed(format, parseFormat,
                          {"--format",
                           Optional,
                           "Figures over time, or a trace's call stacks (default: csv)",
                           "FORMAT",
                           {"csv", "pprof", "folded"}});
        input.declareChoice(parameters);
        parameters.choice(figure, {"--figure", Optional, "What the processes' columns hold (default: virtual)", "NAME",
                                   figureNames()});
        parameters.flag(isLong, "--long", "Write a row for each round and process, with every figure");
        parameters.flag(csv, "--csv", "The same as --format csv");
        output.declare(parameters, Optional, "The file to write (default: standard output)");
    }
};

Result<void> writeAll(std::ostream& out, const Source& source, std::optional<Gauge> wide) {
    Progress progress;
    SampleExport table(wide);
    std::size_t left = 0;
    const auto survey = [&](const Sample& sample) {
        table.survey(sample);
        ++left;
    };
    // A growing file may have more samples on the second pass. Skip them, since the first pass chose the columns.
    const auto write = [&](const Sample& sample) {
        if (left > 0) {
            --left;
            table.writeRows(out, sample);
        }
    };
    return source.samples()->readNew(survey, progress).and_then([&](bool) {
        table.writeHeading(out);
        return source.samples()->readNew(write, progress).map([](bool) {});
    });
}

using Writer = std::function<Result<void>(std::ostream&)>;

Result<ExitStatus> writeOut(const Destination& destination, const Source& source, FileKind kind, const Writer& write) {
    const std::string path = destination.path.value_or("");
    if (path.empty() || path == "-") {
        return write(std::cout).and_then([] {
            return std::cout.flush() ? Result<ExitStatus>(ExitStatus::Done)
                                     : fail(Cause::System, "Cannot write to standard output.");
        });
    }
    if (isSameFile(path, source.path)) {
        return fail(Cause::BadInput, "The export would replace the recording that it is made from.");
    }
    const auto writeDraft = [&](const std::filesystem::path& draft) {
        Result<void> written;
        return writeFile(draft, [&](std::ostream& out) { written = write(out); }).and_then([&] { return written; });
    };
    return OutputFile::claim(destination.request("export", Writing::Once, kind))
        .and_then([&](OutputFile&& output) { return output.replace(writeDraft).map([&] { say(output.keptNote()); }); })
        .map([] { return ExitStatus::Done; });
}

Result<ExitStatus> exportStacks(const Options& options) {
    if (options.isLong || options.figure || options.csv) {
        return fail(Cause::BadInput, "--long, --figure and --csv are for figures over time, and not for call stacks.");
    }
    const bool isPprof = options.format == ExportFormat::Pprof;
    if (isPprof && !options.output.path) {
        return fail(Cause::BadInput, "A pprof profile is binary, so it needs -o.", "Use -o - for standard output.");
    }
    return options.input.open().and_then([&](const Subject& subject) {
        printWarnings(warningsOf(subject));
        say(noteOnThePeak(subject));
        return writeOut(options.output, subject.source, FileKind::Stacks, [&](std::ostream& out) {
            (isPprof ? writePprof : writeFoldedStacks)(out, *subject.traced);
            return Result<void>();
        });
    });
}

Result<ExitStatus> run(const Options& options) {
    if (options.format.value_or(ExportFormat::Csv) != ExportFormat::Csv) {
        return exportStacks(options);
    }
    if (options.isLong && options.figure) {
        return fail(Cause::BadInput, "--long has every figure, so it does not go with --figure.");
    }
    if (!options.input.reading.process.empty()) {
        return fail(Cause::BadInput, "The CSV has every process, so it does not go with --process.");
    }
    const auto source = Reading().open(options.input.file);
    if (!source) {
        return fail(source.error());
    }
    if (!source->samples()) {
        return fail(Cause::BadInput, options.input.file + " is not a recording.",
                    R"(Make one with "fragscope-cli record". For a single capture, use "regions --csv".)");
    }
    printWarnings(warningsOf(*source, nullptr));
    const auto wide = options.isLong ? std::nullopt : std::optional(options.figure.value_or(Gauge::Virtual));
    return writeOut(options.output, *source, FileKind::Csv,
                    [&](std::ostream& out) { return writeAll(out, *source, wide); });
}

} // namespace

Command exportCommand() {
    return makeCommand("export",
                       "Write a recording's figures as CSV, or a trace's call stacks for pprof and flame graphs", run);
}

} // namespace fragscope::cli

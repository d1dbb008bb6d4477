#include "app/cli/command.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/report/reports/sample_export.h"

#include <fmt/core.h>

#include <iostream>

namespace fragscope::cli {
namespace {

// In the order of the gauges.
constexpr std::array figureNames{"virtual", "resident", "committed", "free", "largest-usable", "mappings"};

Result<void> writeAll(std::ostream& out, Recording& recording, std::optional<Gauge> wide) {
    Progress progress;
    SampleExport table(wide);
    std::size_t left = 0;
    const auto survey = [&](const Sample& sample) {
        table.survey(sample);
        ++left;
    };
    // A file that is still growing may have more the second time, for which there are no columns.
    const auto write = [&](const Sample& sample) {
        if (left > 0) {
            --left;
            table.writeRows(out, sample);
        }
    };
    return recording.readSamples(survey, progress).and_then([&] {
        table.writeHeading(out);
        recording.rewindSamples();
        return recording.readSamples(write, progress);
    });
}

Result<ExitStatus> run(const Arguments& arguments) {
    if (arguments.has("--long") && arguments.has("--figure")) {
        return fail(Cause::BadInput, "--long has every figure, so it does not go with --figure.");
    }
    Progress progress;
    const auto source = openSource(arguments.value("FILE"), {.needsMap = false}, progress);
    if (!source) {
        return fail(source.error());
    }
    if (!source->recording) {
        return fail(Cause::BadInput, fmt::format("{} is not a recording.", arguments.value("FILE")),
                    R"(Make one with "fragscope-cli record". For a single map, use "regions --csv".)");
    }
    printWarnings(warningsOf(*source));
    const auto* const figure = std::ranges::find(figureNames, arguments.value("--figure"));
    const auto gauge = figure == figureNames.end() ? Gauge::Virtual : static_cast<Gauge>(figure - figureNames.begin());
    Result<void> read;
    const auto write = [&](std::ostream& out) {
        read = writeAll(out, *source->recording, arguments.has("--long") ? std::nullopt : std::optional(gauge));
    };
    if (const std::string path = arguments.value(outputOption); !path.empty() && path != "-") {
        if (isSameFile(path, source->path)) {
            return fail(Cause::BadInput, "The CSV would replace the recording that it is made from.");
        }
        const auto writeCsv = [&](const std::filesystem::path& draft) {
            return writeFile(draft, write).and_then([&] { return read; });
        };
        return OutputFile::claim(outputRequest(arguments, "export", Writing::Once, FileKind::Csv))
            .and_then(
                [&](OutputFile&& output) { return output.replace(writeCsv).map([&] { say(output.keptNote()); }); })
            .map([] { return ExitStatus::Done; });
    }
    write(std::cout);
    return read.and_then([] {
        return std::cout.flush() ? Result<ExitStatus>(ExitStatus::Done)
                                 : fail(Cause::System, "Cannot write to standard output.");
    });
}

} // namespace

Command exportCommand() {
    using enum Parameter::Arity;
    return {"export",
            "Write a recording's figures as CSV: a row for each time, a column for each process",
            {{"FILE", Required, "A recording, a vmUsage log, or - for standard input"},
             {"--figure",
              Optional,
              "What the processes' columns hold (default: virtual)",
              "NAME",
              {figureNames.begin(), figureNames.end()}},
             {"--long", Flag, "A row for each time and process, with every figure"},
             {"--csv", Flag, "The default, and the only form"},
             {outputOption, Optional, "The file to write (default: standard output)", "FILE"},
             forceOption()},
            run};
}

} // namespace fragscope::cli

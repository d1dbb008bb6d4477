#include "app/cli/input.h"
#include "engine/base/units.h"
#include "engine/report/reports/contents_tables.h"
#include "engine/source/source_memory.h"

namespace fragscope::cli {
namespace {

Result<std::size_t> parseLength(const std::string& word) {
    const std::size_t length = parseNumber<std::size_t>(word).value_or(0);
    return length > 0 ? Result<std::size_t>(length) : fail(Cause::BadInput, '"' + word + "\" is not a number above 0.");
}

struct Options {
    SourceReport report{.reading = {.usualDetail = Detail::Layout}};
    Range within{0, highestCeiling};
    TextSearch search;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.parsed(within, parseRange, {"--within", Optional, "Search only these addresses", "LO-HI"});
        parameters.text(search.containing, {"--find", Optional, "List only the texts that contain this", "TEXT"});
        parameters.parsed(search.shortest, parseLength,
                          {"--min-length", Optional, "The fewest characters that make a text (default: 6)", "COUNT"});
    }
};

Result<ExitStatus> run(const Options& options) {
    return options.report.print([&](const Subject& subject) {
        return memoryOf(subject.source).map([&](const SourceMemory& memory) {
            const Progress progress;
            FoundTexts found =
                findTexts(*subject.capture(), *memory.bytes, RangeSet({options.within}), options.search, progress);
            say(found.stoppedAt && options.report.form.csv
                    ? "The search stopped at its limit, at " + formatAddress(*found.stoppedAt) + '.'
                    : "");
            return textsReport(subject.capture(), std::move(found), memory.absence);
        });
    });
}

} // namespace

Command stringsCommand() {
    return makeCommand("strings", "List the text in the memory of a process or a dump, which can hold secrets", run);
}

} // namespace fragscope::cli

#include "engine/query/query.h"

#include "app/cli/input.h"

namespace fragscope::cli {
namespace {

struct Options {
    SourceReport report;
    std::string statement;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.text(statement, {"SQL", Required, "One SELECT statement"});
    }
};

Result<ExitStatus> run(const Options& options) {
    return options.report.print([&](const Subject& subject) {
        Progress progress;
        auto entries =
            subject.source.isLive() ? std::vector{entryFor(subject.chosen.titled, 1)} : subject.source.entries;
        return runQuery(subject.capture(), std::move(entries), options.statement, progress).map([](Table&& rows) {
            return Report{.tables = {std::move(rows)}};
        });
    });
}

} // namespace

Command queryCommand() {
    return makeCommand("query", "Run read-only SQL over the views memmap and captures", run);
}

} // namespace fragscope::cli

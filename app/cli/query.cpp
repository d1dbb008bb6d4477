#include "engine/query/query.h"

#include "app/cli/command.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnSource(arguments, [&](const OpenedSource& source) {
        Progress progress;
        auto entries = source.isLive() ? std::vector{entryFor(source.chosen(), 1)} : source.entries;
        return runQuery(source.chosen().capture, std::move(entries), arguments.value("SQL"), progress)
            .map([](Table&& rows) { return Report{.tables = {std::move(rows)}}; });
    });
}

} // namespace

Command queryCommand() {
    return {"query", "Run read-only SQL over the views memmap and captures",
            withOutputOptions(
                withSourceOptions({sourceParameter(), {"SQL", Parameter::Arity::Required, "One SELECT statement"}})),
            run};
}

} // namespace fragscope::cli

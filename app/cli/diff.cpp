#include "app/cli/command.h"
#include "engine/report/diff_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    const auto before = open(arguments.value("A"), arguments);
    const auto after = before ? open(arguments.value("B"), arguments) : before;
    if (!after) {
        return fail(after.error());
    }
    Report report = diffReport(std::make_shared<const Diff>(diffCaptures(
        before->chosen().capture, after->chosen().capture, enumNamed<Comparison>(arguments.value("--by")))));
    if (arguments.has("--only")) {
        std::erase_if(report.tables,
                      [only = arguments.value("--only")](const Table& table) { return table.key != only; });
    }
    report.warnings = warningsOf(*before);
    std::ranges::move(warningsOf(*after), std::back_inserter(report.warnings));
    return print(report, arguments);
}

} // namespace

Command diffCommand() {
    return {"diff", "Show what changed from one source to another",
            withOutputOptions(withSourceOptions(
                {sourceParameter("A"),
                 sourceParameter("B"),
                 {"--by", Parameter::Arity::Optional,
                  "How to compare (default: by owner for two runs, else by address)", "HOW", choicesOf<Comparison>()},
                 {"--only",
                  Parameter::Arity::Optional,
                  "Print one of the tables",
                  "TABLE",
                  {"changes", "owners", "modules"}}})),
            run};
}

} // namespace fragscope::cli

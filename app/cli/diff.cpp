#include "app/cli/command.h"
#include "engine/report/reports/diff_report.h"
#include "engine/report/reports/page_report.h"

namespace fragscope::cli {
namespace {

/// JSON gains a section. Text and CSV are about the pages alone.
Result<Report> withPages(Report layout, const Diff& diff, const Arguments& arguments) {
    return diffPages(diff).map([&](PageDiff&& found) {
        const auto pages = std::make_shared<const PageDiff>(std::move(found));
        const PageForm form = arguments.has("--verbose") ? PageForm::Verbose : PageForm::Brief;
        if (arguments.has("--json")) {
            layout.sections.push_back(pageSection(pages, form));
            return std::move(layout);
        }
        return arguments.has("--csv") ? Report{.tables = {pageChangeTable(pages, form)}} : pageReport(pages, form);
    });
}

Result<ExitStatus> run(const Arguments& given) {
    if (given.has("--verbose") && !given.has("--pages")) {
        return fail(Cause::BadInput, "--verbose goes with --pages.");
    }
    Arguments arguments = given;
    if (given.has("--pages") && !given.has("--detail")) {
        arguments.set("--detail", {std::string(nameOf(Detail::Pages))});
    }
    const auto before = open(arguments.value("A"), arguments);
    const auto after = before ? open(arguments.value("B"), arguments) : before;
    if (!after) {
        return fail(after.error());
    }
    const auto diff = std::make_shared<const Diff>(diffCaptures(before->chosen().capture, after->chosen().capture,
                                                                enumNamed<Comparison>(arguments.value("--by"))));
    Report layout = diffReport(diff);
    if (arguments.has("--only")) {
        std::erase_if(layout.tables,
                      [only = arguments.value("--only")](const Table& table) { return table.key != only; });
    }
    return (arguments.has("--pages") ? withPages(layout, *diff, arguments) : layout).and_then([&](Report&& report) {
        report.warnings = warningsOf(*before);
        std::ranges::move(warningsOf(*after), std::back_inserter(report.warnings));
        return print(report, arguments);
    });
}

} // namespace

Command diffCommand() {
    return {
        "diff", "Show what changed from one source to another",
        withOutputOptions(withSourceOptions(
            {sourceParameter("A"),
             sourceParameter("B"),
             {"--by", Parameter::Arity::Optional, "How to compare (default: by owner for two runs, else by address)",
              "HOW", choicesOf<Comparison>()},
             {"--pages", Parameter::Arity::Flag, "Compare the working sets: what was paged in, and what left memory"},
             {"--verbose", Parameter::Arity::Flag, "With --pages, list each run of pages and not each allocation"},
             {"--only",
              Parameter::Arity::Optional,
              "Print one of the tables",
              "TABLE",
              {"changes", "owners", "modules"}}})),
        run};
}

} // namespace fragscope::cli

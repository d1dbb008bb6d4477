#include "app/cli/command.h"
#include "engine/store/capture_writer.h"
#include "engine/store/files.h"

namespace fragscope::cli {
namespace {

constexpr const char* output = "-o,--output";

Result<ExitStatus> run(const Arguments& arguments) {
    std::vector<TitledCapture> captures;
    Report report{.fields = {{"file", "", Format::Path, arguments.value(output)}}};
    for (const std::string& name : arguments.values("SOURCE")) {
        const auto source = open(name, arguments);
        if (!source) {
            return fail(source.error());
        }
        captures.push_back(source->chosen());
        if (arguments.has("--title")) {
            captures.back().title = arguments.value("--title");
        }
        std::ranges::move(warningsOf(*source), std::back_inserter(report.warnings));
    }
    report.fields.push_back({"capture_count", "", Format::Count, captures.size()});
    Progress progress;
    return saveCaptures(pathFromUtf8(arguments.value(output)), captures, progress).and_then([&] {
        return print(report, arguments);
    });
}

} // namespace

Command captureCommand() {
    Parameter sources = sourceParameter();
    sources.arity = Parameter::Arity::OneOrMore;
    return {"capture", "Save a capture of each source in one file",
            withSourceOptions(
                {sources,
                 {output, Parameter::Arity::Required, "The file to write, replaced once the new one is whole", "FILE"},
                 {"--title", Parameter::Arity::Optional, "A name for the capture", "TEXT"},
                 {"--json", Parameter::Arity::Flag, "Print what was saved as JSON"}}),
            run};
}

} // namespace fragscope::cli

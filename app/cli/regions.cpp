#include "app/cli/command.h"
#include "engine/report/reports/region_tables.h"
#include "engine/report/table/table_builder.h"

namespace fragscope::cli {
namespace {

Table kernelRangeTable(const Capture& capture) {
    TableBuilder<Range> builder("kernel_ranges", "Above the ceiling", capture.info().kernelRanges);
    builder.column("start", "Start", Format::Hex, &Range::start);
    builder.column("end", "End", Format::Hex, &Range::end);
    builder.column("size", "Size", Format::Size, &Range::size);
    return builder.table;
}

Result<ExitStatus> run(const Arguments& arguments) {
    return reportOnSource(arguments, [&](const OpenedSource& source) {
        Report report{.tables = {regionTable(source.chosen().capture)}};
        if (arguments.has("--json")) {
            report.tables.push_back(kernelRangeTable(*source.chosen().capture));
        }
        return report;
    });
}

} // namespace

Command regionsCommand() {
    return {"regions", "List every region, free ones too", withOutputOptions(withSourceOptions({sourceParameter()})),
            run};
}

} // namespace fragscope::cli

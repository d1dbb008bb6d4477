#include "app/cli/input.h"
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

Result<ExitStatus> run(const SourceReport& options) {
    return options.print([&](const Subject& subject) {
        Report report{.tables = {regionTable(subject.capture())}};
        if (options.form.json) {
            report.tables.push_back(kernelRangeTable(*subject.capture()));
        }
        return report;
    });
}

} // namespace

Command regionsCommand() {
    return makeCommand("regions", "List every region, free ones too", run);
}

} // namespace fragscope::cli

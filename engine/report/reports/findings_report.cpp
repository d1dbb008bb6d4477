#include "engine/report/reports/findings_report.h"

#include "engine/base/units.h"
#include "engine/report/table/table_builder.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr std::size_t mostRangesSpelt = 3;

Cell inBrief(const RangeSet& ranges) {
    std::string text;
    const std::size_t spelt = std::min(ranges.ranges().size(), mostRangesSpelt);
    for (const Range range : ranges.ranges().first(spelt)) {
        text += fmt::format("{}{}-{}", text.empty() ? "" : ", ", formatAddress(range.start), formatAddress(range.end));
    }
    if (const std::size_t rest = ranges.ranges().size() - spelt; rest > 0) {
        text += fmt::format(" and {} more", formatCount(static_cast<std::int64_t>(rest)));
    }
    return Cell::ifAny(text);
}

} // namespace

Table findingTable(std::vector<Finding> findings) {
    using Item = const Finding&;
    TableBuilder<Finding> rows("findings", "Findings", std::move(findings));
    rows.column("id", "Finding", Format::Text, [](Item f) { return nameOf(f.id); });
    rows.column("title", "Title", Format::Text, &Finding::title);
    rows.column("text", "What", Format::Text, &Finding::text);
    rows.column("ranges", "Where", Format::Ranges, [](Item f) { return inBrief(f.ranges); });
    rows.column("advice", "Next", Format::Text, &Finding::advice);
    rows.table.ranges =
        rows.byRow([](Item f) { return std::vector(f.ranges.ranges().begin(), f.ranges.ranges().end()); });
    rows.table.brief = {"id", "text", "ranges", "advice"};
    rows.table.isProse = true;
    return rows.table;
}

Report findingsReport(const Explanation& explanation, const Figures& figures) {
    return {.heading = describe(explanation, figures),
            .tables = {findingTable(explanation.findings)},
            .assumptions = explanation.caveats};
}

} // namespace fragscope

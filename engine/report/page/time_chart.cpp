#include "engine/report/page/time_chart.h"

#include "engine/base/units.h"
#include "engine/report/reports/gauge_columns.h"

#include <fmt/format.h>

#include <map>
#include <ostream>

namespace fragscope {

void writeTimeChart(std::ostream& out, std::span<const CaptureEntry> history, Gauge gauge,
                    std::span<const Timestamp> marks) {
    constexpr std::uint64_t width = 600;
    constexpr std::uint64_t height = 100;
    const auto [first, last] = std::ranges::minmax_element(history, {}, &CaptureEntry::time);
    const Timestamp start = first->time.value_or(0);
    const Timestamp end = std::max(last->time.value_or(0), start + 1);
    const auto xOf = [&](Timestamp time) { return scaledDown(time - start, width, end - start); };
    // Each column of pixels keeps its extremes, so that no spike is lost.
    struct Extremes {
        Bytes least = UINT64_MAX;
        Bytes most = 0;
        Bytes last = 0;
    };
    std::map<std::uint64_t, Extremes> columns;
    Bytes most = 1;
    for (const CaptureEntry& entry : history) {
        if (const auto value = entry.readings[gauge]) {
            Extremes& column = columns[xOf(entry.time.value_or(start))];
            column = {std::min(column.least, *value), std::max(column.most, *value), *value};
            most = std::max(most, *value);
        }
    }
    if (columns.empty()) {
        return;
    }
    const auto yOf = [&](Bytes value) { return height - scaledDown(value, height, most); };
    const std::string title = fmt::format("{}, from 0 to {}", textOf(gauge).title, formatSize(most));
    out << fmt::format(R"(<figure class="chart"><figcaption>{0}</figcaption><svg role="img" aria-label="{0}" )"
                       R"(viewBox="0 0 {1} {2}" preserveAspectRatio="none"><path d="M{3} {4})",
                       title, width, height, columns.begin()->first, yOf(columns.begin()->second.last));
    for (const auto& [x, column] : columns) {
        out << fmt::format("H{}V{}V{}V{}", x, yOf(column.least), yOf(column.most), yOf(column.last));
    }
    out << R"("/>)";
    for (const Timestamp mark : marks) {
        out << (mark < start || mark > end ? ""
                                           : fmt::format(R"(<path class="mark" d="M{} 0V{}"/>)", xOf(mark), height));
    }
    const auto timeText = [](Timestamp time) { return displayText(exactValue(time, Format::Time), Format::Text); };
    out << fmt::format("</svg><p><span>{}</span><span>{}</span></p></figure>\n", timeText(start), timeText(end));
}

} // namespace fragscope

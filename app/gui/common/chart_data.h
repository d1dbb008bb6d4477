#pragma once

#include "engine/model/capture.h"
#include "engine/report/table/table.h"

#include <QString>

namespace fragscope::gui {

struct Series {
    QString name;
    Format format = Format::Size;
    /// One for each time; NaN where there is none.
    std::vector<double> values;
    double least = 0;
    double most = 0;
};

struct ChartData {
    explicit ChartData(std::vector<Timestamp> pointTimes);

    /// A series with no value at all is left out.
    void add(QString name, Format format,
             const std::function<std::optional<std::uint64_t>(std::size_t point)>& valueAt);

    std::vector<Timestamp> times;
    /// From 0 to 1 and in order, even where the clock was set back. Points with one time share the room up to the next.
    std::vector<double> positions;
    std::vector<Series> series;
};

using ChartDataPtr = std::shared_ptr<const ChartData>;

} // namespace fragscope::gui

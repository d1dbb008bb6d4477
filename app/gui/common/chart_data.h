#pragma once

#include "engine/model/capture.h"
#include "engine/model/parts.h"
#include "engine/report/table/table.h"

#include <QString>

namespace fragscope::gui {

/// What a filled series stands for, and so its colour.
using Layer = std::variant<Part, Type>;

struct Series {
    QString name;
    Format format = Format::Size;
    /// One value for each of ChartData::times, or NaN where the value is missing.
    std::vector<double> values;
    double least = 0;
    double most = 0;
    /// A series that is a layer is filled, on top of the layers before it.
    std::optional<Layer> layer;
};

struct ChartData {
    explicit ChartData(std::vector<Timestamp> pointTimes);

    /// A series with no value at all is left out.
    void add(QString name, Format format, const std::function<std::optional<std::uint64_t>(std::size_t point)>& valueAt,
             std::optional<Layer> layer = {});

    std::vector<Timestamp> times;
    /// Each point's position on the time axis, from 0 to 1. Positions never decrease, even where the clock was set
    /// back. Points with the same time are spread evenly up to the next time.
    std::vector<double> positions;
    std::vector<Series> series;
    /// All series are sizes on one axis, whatever the chart's own scaling.
    bool hasOneAxis = false;
};

using ChartDataPtr = std::shared_ptr<const ChartData>;

} // namespace fragscope::gui

#include "app/gui/common/chart_data.h"

#include <cmath>

namespace fragscope::gui {

ChartData::ChartData(std::vector<Timestamp> pointTimes) : times(std::move(pointTimes)) {
    positions.reserve(times.size());
    double step = 1;
    for (std::size_t first = 0, next = 0; first < times.size(); first = next) {
        while (next < times.size() && times[next] <= times[first]) {
            ++next;
        }
        const auto since = [this](std::size_t point) {
            return static_cast<double>(times[point]) - static_cast<double>(times.front());
        };
        step = next < times.size() ? (since(next) - since(first)) / static_cast<double>(next - first) : step;
        for (std::size_t i = first; i < next; ++i) {
            positions.push_back(since(first) + step * static_cast<double>(i - first));
        }
    }
    const double end = positions.empty() ? 0 : positions.back();
    for (double& position : positions) {
        position = end > 0 ? position / end : 1;
    }
}

void ChartData::add(QString name, Format format,
                    const std::function<std::optional<std::uint64_t>(std::size_t)>& valueAt,
                    std::optional<Layer> layer) {
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    Series line{std::move(name), format, std::vector(times.size(), none), none, none, layer};
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (const auto value = valueAt(i)) {
            line.values[i] = static_cast<double>(*value);
            line.least = std::fmin(line.least, line.values[i]);
            line.most = std::fmax(line.most, line.values[i]);
        }
    }
    if (!std::isnan(line.most)) {
        series.push_back(std::move(line));
    }
}

} // namespace fragscope::gui

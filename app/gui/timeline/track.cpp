#include "app/gui/timeline/track.h"

#include "engine/analysis/usage/coarsening.h"
#include "render/view/display_text.h"

#include <QObject>

namespace fragscope::gui {
namespace {

struct Point {
    Moment moment;
    Timestamp time = 0;
    Readings<Gauge> readings;
};

std::shared_ptr<ChartData> blankChartOf(std::span<const Point> points) {
    std::vector<Timestamp> times;
    std::ranges::transform(points, std::back_inserter(times), &Point::time);
    return std::make_shared<ChartData>(std::move(times));
}

ChartDataPtr memoryChartOf(std::span<const Point> points) {
    const auto chart = blankChartOf(points);
    chart->hasOneAxis = true;
    const auto addLine = [&](const QString& name, Gauge gauge) {
        chart->add(name, Format::Size, [&](std::size_t i) { return points[i].readings[gauge]; });
    };
    addLine(QObject::tr("Resident"), Gauge::Resident);
    if (chart->series.empty()) {
        return nullptr;
    }
    std::vector<std::optional<PartSizes>> parts;
    std::ranges::transform(points, std::back_inserter(parts), partsIn, &Point::readings);
    for (const Part part : allOf<Part>()) {
        chart->add(
            toDisplay(titleOf(part)), Format::Size,
            [&](std::size_t i) {
                const auto& sizes = parts[i];
                return sizes ? std::optional((*sizes)[part]) : std::nullopt;
            },
            part);
    }
    addLine(QObject::tr("Swapped"), Gauge::Swapped);
    const double most = chart->series.front().most;
    // A limit far above the process would flatten everything else.
    if (static_cast<double>(points.back().readings.orZero(Gauge::MemoryLimit)) <= 4 * most) {
        addLine(QObject::tr("Memory limit"), Gauge::MemoryLimit);
    }
    std::erase_if(chart->series, [&](const Series& line) { return line.most < most / 500; });
    return chart;
}

ChartDataPtr chartOf(std::span<const Point> points) {
    const auto chart = blankChartOf(points);
    const auto add = [&](const QString& name, Gauge gauge) {
        chart->add(name, gauge == Gauge::Mappings ? Format::Count : Format::Size,
                   [&](std::size_t i) { return points[i].readings[gauge]; });
    };
    add(QObject::tr("Largest usable"), Gauge::LargestUsable);
    add(QObject::tr("Free"), Gauge::Free);
    add(QObject::tr("Committed"), Gauge::Committed);
    add(QObject::tr("Resident"), Gauge::Resident);
    add(QObject::tr("Mappings"), Gauge::Mappings);
    // The first figure is the one drawn. With terabytes to spare, the free space is a flat line.
    std::ranges::stable_partition(chart->series, [](const Series& line) { return line.least < 1024.0 * gibibyte; });
    return chart;
}

/// Merges by time. Each input keeps its own order, even where the clock was set back.
std::vector<Point> interleaved(std::span<const Point> one, std::span<const Point> other) {
    std::vector<Point> both;
    both.reserve(one.size() + other.size());
    while (!one.empty() || !other.empty()) {
        std::span<const Point>& next = other.empty() || (!one.empty() && one[0].time <= other[0].time) ? one : other;
        both.push_back(next.front());
        next = next.subspan(1);
    }
    return both;
}

} // namespace

std::size_t Track::pointOf(const OpenCapture& open) const {
    if (const auto own = std::ranges::find(points, open.moment); own != points.end()) {
        return static_cast<std::size_t>(own - points.begin());
    }
    const auto next =
        std::ranges::find_if(chart->times, [&](Timestamp time) { return time >= open.capture->info().time; });
    return std::min(static_cast<std::size_t>(next - chart->times.begin()), points.size() - 1);
}

Result<TrackPtr> trackOf(std::span<const History> histories, const Process& process) {
    Track track;
    std::vector<Point> points;
    for (const History& history : histories) {
        std::vector<Point> own;
        const auto read = forEachEntry(history, process, [&](const CaptureEntry& entry) {
            own.push_back({history.momentOf(entry.number), entry.time.value_or(0), entry.readings});
        });
        if (!read) {
            return fail(read.error());
        }
        points = points.empty() ? std::move(own) : interleaved(points, own);
        for (const Process& one : history.extent.processes) {
            if (&history == &histories.front() ||
                std::ranges::none_of(track.processes, [&](const Process& known) { return isOneProcess(known, one); })) {
                track.process = isOneProcess(one, process) ? track.processes.size() : track.process;
                track.processes.push_back(one);
            }
        }
    }
    std::ranges::transform(points, std::back_inserter(track.points), &Point::moment);
    track.chart = chartOf(points);
    track.memoryChart = memoryChartOf(points);
    return std::make_shared<const Track>(std::move(track));
}

} // namespace fragscope::gui

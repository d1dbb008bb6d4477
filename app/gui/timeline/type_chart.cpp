#include "app/gui/timeline/type_chart.h"

#include "engine/model/naming.h"
#include "render/view/display_text.h"

#include <bit>
#include <numeric>

namespace fragscope::gui {
namespace {

constexpr std::size_t mostCapturesLoaded = 256;

std::optional<std::array<Bytes, enumCount<Type>>> committedByType(std::span<const History> histories, Moment moment,
                                                                  Progress& progress) {
    const auto history = std::ranges::find(histories, moment.history, &History::id);
    if (history == histories.end()) {
        return std::nullopt;
    }
    const auto capture = history->file->entryNumbered(history->extent.firstNumber + moment.offset)
                             .and_then([&](const CaptureEntry& entry) { return history->file->load(entry, progress); });
    if (!capture) {
        return std::nullopt;
    }
    std::array<Bytes, enumCount<Type>> sizes{};
    for (const TypeSummary& type : summarize(**capture).types) {
        sizes[indexOf(type.type)] = type.totals.committed;
    }
    return sizes;
}

ChartDataPtr chartOfTypes(const std::vector<Timestamp>& times,
                          const std::vector<const std::array<Bytes, enumCount<Type>>*>& sizes) {
    const auto chart = std::make_shared<ChartData>(times);
    chart->hasOneAxis = true;
    chart->add(QObject::tr("Committed"), Format::Size, [&](std::size_t i) {
        return sizes[i] ? std::optional(std::accumulate(sizes[i]->begin(), sizes[i]->end(), Bytes{0})) : std::nullopt;
    });
    for (const Type type : {Type::Image, Type::MappedFile, Type::Shareable, Type::Stack, Type::Private, Type::Heap}) {
        chart->add(
            toDisplay(capitalized(nameOf(type))), Format::Size,
            [&](std::size_t i) { return sizes[i] ? std::optional((*sizes[i])[indexOf(type)]) : std::nullopt; }, type);
    }
    std::erase_if(chart->series, [](const Series& line) { return line.most == 0; });
    return chart;
}

} // namespace

void TypeChart::follow(const Track& track, std::vector<History> histories) {
    // While Live adds points faster than they load, starting again each time would never finish.
    if (job_.isRunning() || std::exchange(source_, track.chart) == track.chart) {
        return;
    }
    const auto work = [points = track.points, times = track.chart->times, histories = std::move(histories),
                       before = known_](Progress& progress) {
        // A power of two, so that a track that grows keeps the captures that were loaded.
        const std::size_t stride = std::bit_ceil(points.size() / mostCapturesLoaded + 1);
        Known known;
        std::vector<const Sizes*> sizes;
        for (std::size_t i = 0; i < points.size() && !progress.cancelled(); ++i) {
            sizes.push_back(i == 0 ? nullptr : sizes.back());
            if (const std::pair key(points[i].history, points[i].offset); i % stride == 0 || i + 1 == points.size()) {
                const auto loaded =
                    before.contains(key) ? before.at(key) : committedByType(histories, points[i], progress);
                sizes.back() = loaded ? &(known[key] = *loaded) : nullptr;
            }
        }
        sizes.resize(points.size());
        return std::pair(chartOfTypes(times, sizes), std::move(known));
    };
    job_.start(work, [this](auto result) {
        std::tie(chart_, known_) = std::move(result);
        Q_EMIT changed();
    });
}

ChartDataPtr TypeChart::chartFor(const Track& track) const {
    const auto& times = track.chart->times;
    return chart_ && !chart_->series.empty() && chart_->times.size() <= times.size() &&
                   std::ranges::equal(chart_->times, std::span(times).first(chart_->times.size()))
               ? chart_
               : nullptr;
}

} // namespace fragscope::gui

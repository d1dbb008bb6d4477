#include "app/gui/state/track.h"

#include "engine/analysis/history.h"

namespace fragscope::gui {

ChartDataPtr chartOf(const std::vector<CaptureEntry>& points) {
    std::vector<Timestamp> times;
    std::ranges::transform(points, std::back_inserter(times),
                           [](const CaptureEntry& entry) { return entry.time.value_or(0); });
    auto chart = std::make_shared<ChartData>(std::move(times));
    const auto add = [&](const QString& name, Gauge gauge) {
        chart->add(name, gauge == Gauge::Mappings ? Format::Count : Format::Size,
                   [&](std::size_t i) { return readingsOf(points[i].figures)[gauge]; });
    };
    add(QObject::tr("Largest usable"), Gauge::LargestUsable);
    add(QObject::tr("Free"), Gauge::Free);
    add(QObject::tr("Committed"), Gauge::Committed);
    add(QObject::tr("Resident"), Gauge::Resident);
    add(QObject::tr("Mappings"), Gauge::Mappings);
    return chart;
}

std::shared_ptr<const Track> trackOf(std::vector<CaptureEntry> entries, const Process& chosen) {
    Track track;
    for (CaptureEntry& entry : entries) {
        if (std::ranges::none_of(track.processes.rbegin(), track.processes.rend(),
                                 [&](const Process& p) { return isOf(entry, p); })) {
            track.process = isOf(entry, chosen) ? track.processes.size() : track.process;
            track.processes.push_back(entry.process);
        }
        (isOf(entry, chosen) ? track.points : track.others).push_back(std::move(entry));
    }
    track.chart = chartOf(track.points);
    return std::make_shared<const Track>(std::move(track));
}

std::vector<CaptureEntry> entriesOf(const Track& track) {
    std::vector<CaptureEntry> entries;
    std::ranges::merge(track.points, track.others, std::back_inserter(entries), {}, &CaptureEntry::number,
                       &CaptureEntry::number);
    return entries;
}

Result<std::shared_ptr<const Track>> withNewEntries(const Track& track, Recording& recording) {
    const std::size_t last =
        std::max(track.points.back().number, track.others.empty() ? 0 : track.others.back().number);
    return recording.entriesAfter(last).map(
        [&](const std::vector<CaptureEntry>& added) -> std::shared_ptr<const Track> {
            if (added.empty()) {
                return nullptr;
            }
            std::vector<CaptureEntry> entries = entriesOf(track);
            std::ranges::copy(added, std::back_inserter(entries));
            return trackOf(std::move(entries), track.processes[track.process]);
        });
}

Result<CapturePtr> loadPoint(const Track& track, const RecordingPtr& recording, const CaptureEntry& entry,
                             Progress& progress) {
    return recording ? recording->load(entry, progress)
                     : track.held[static_cast<std::size_t>(&entry - track.points.data())];
}

Result<OpenCapture> loadWhole(const Track& track, const RecordingPtr& recording, const CaptureEntry& entry,
                              Progress& progress) {
    return loadPoint(track, recording, entry, progress).and_then([&](const CapturePtr& capture) {
        return (recording ? recording->traceAt(entry, capture, progress) : nullptr)
            .map([&](const TracedMomentPtr& traced) {
                return OpenCapture{.capture = capture, .title = entry.title, .number = entry.number, .traced = traced};
            });
    });
}

} // namespace fragscope::gui

#include "app/gui/session/history.h"

#include "engine/base/durations.h"

namespace fragscope::gui {

bool History::isGrowing() const {
    constexpr Duration longestPause = std::chrono::seconds(10);
    return !extent.isFinished && Duration(timeNow()) - longestPause < Duration(extent.lastTime.value_or(0));
}

bool History::holds(const Process& process) const {
    return std::ranges::any_of(extent.processes, [&](const Process& own) { return isOneProcess(own, process); });
}

bool History::isSameRecordingAs(const History& other) const {
    return recording != 0 && other.recording != 0 && extent.firstTime && extent.firstTime == other.extent.firstTime &&
           !trace == !other.trace && extent.processes.front() == other.extent.processes.front();
}

Result<HistoryExtent> currentExtent(const History& history) {
    History longer = history;
    HistoryExtent& extent = longer.extent;
    const auto addNew = [&](std::span<const CaptureEntry> entries) {
        const std::size_t next = extent.firstNumber + extent.captureCount;
        for (const CaptureEntry& entry :
             std::span(std::ranges::lower_bound(entries, next, {}, &CaptureEntry::number), entries.end())) {
            if (entry.recording != history.recording) {
                continue;
            }
            if (extent.captureCount++ == 0) {
                extent.firstNumber = entry.number;
                extent.firstTime = entry.time;
            }
            extent.lastTime = entry.time;
            if (!longer.holds(entry.process)) {
                extent.processes.push_back(entry.process);
            }
        }
    };
    // Check this before reading the entries, so that none can be missed in a file that counts as finished.
    extent.isFinished = history.file->isFinished();
    return history.file->withEntries(addNew).map([&] { return std::move(extent); });
}

Result<void> forEachEntry(const History& history, const Process& process,
                          const std::function<void(const CaptureEntry&)>& take) {
    return history.file->withEntries([&](std::span<const CaptureEntry> entries) {
        for (const CaptureEntry& entry : entries) {
            if (entry.recording == history.recording && isOneProcess(entry.process, process)) {
                take(entry);
            }
        }
    });
}

Result<OpenCapture> loadMoment(const History& history, std::size_t offset, Progress& progress) {
    const std::size_t number = history.extent.firstNumber + offset;
    return history.file->entryNumbered(number).and_then([&](const CaptureEntry& entry) {
        return history.file->load(entry, progress).and_then([&](const CapturePtr& capture) {
            return (history.trace ? history.trace->momentAt(entry, capture, progress) : nullptr)
                .map([&](const TracedMomentPtr& traced) {
                    return OpenCapture{.capture = capture,
                                       .title = entry.title,
                                       .pinned = false,
                                       .moment = history.momentOf(number),
                                       .traced = traced};
                });
        });
    });
}

} // namespace fragscope::gui

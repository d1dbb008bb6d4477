#pragma once

#include "app/gui/state/chart_data.h"
#include "app/gui/state/session.h"
#include "engine/source/recording.h"

namespace fragscope::gui {

/// What a timeline runs along. Immutable, and made off the UI thread where it is long.
struct Track {
    /// The captures of the file's other processes.
    std::vector<CaptureEntry> others;
    std::vector<Process> processes;
    std::size_t process = 0;
    std::vector<CaptureEntry> points;
    /// Under Live, the capture of each point. A file's are loaded on demand.
    std::vector<CapturePtr> held;
    ChartDataPtr chart;
};

ChartDataPtr chartOf(const std::vector<CaptureEntry>& points);
std::shared_ptr<const Track> trackOf(std::vector<CaptureEntry> entries, const Process& chosen);
/// Of all its processes, in the file's order.
std::vector<CaptureEntry> entriesOf(const Track& track);

/// With what has been written since, or null if nothing has.
Result<std::shared_ptr<const Track>> withNewEntries(const Track& track, Recording& recording);

/// `entry` is one of the track's own points.
Result<CapturePtr> loadPoint(const Track& track, const RecordingPtr& recording, const CaptureEntry& entry,
                             Progress& progress);
/// With what the trace says of it, if the file is one.
Result<OpenCapture> loadWhole(const Track& track, const RecordingPtr& recording, const CaptureEntry& entry,
                              Progress& progress);

} // namespace fragscope::gui

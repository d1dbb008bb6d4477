#pragma once

#include "app/gui/common/chart_data.h"
#include "app/gui/session/history.h"

namespace fragscope::gui {

/// What a timeline runs along: the captures of one process, from all the histories that have some. Immutable.
struct Track {
    /// All those of these histories.
    std::vector<Process> processes;
    std::size_t process = 0;
    /// In order, one for each time of the chart.
    std::vector<Moment> points;
    ChartDataPtr chart;

    bool isOf(const OpenCapture& open) const { return isOneProcess(processes[process], open.capture->process()); }
    /// Its own point, or for a capture that no history holds, the next in time.
    std::size_t pointOf(const OpenCapture& open) const;
};

using TrackPtr = std::shared_ptr<const Track>;

/// Work for a Job. Each of the histories holds the process.
Result<TrackPtr> trackOf(std::span<const History> histories, const Process& process);

} // namespace fragscope::gui

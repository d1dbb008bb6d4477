#pragma once

#include "app/gui/session/open_capture.h"
#include "engine/store/reader/trace_player.h"

namespace fragscope::gui {

class Spool;

/// What a history held when its file was last read.
struct HistoryExtent {
    std::vector<Process> processes;
    /// The number of the history's first capture in its file.
    std::size_t firstNumber = 0;
    std::size_t captureCount = 0;
    std::optional<Timestamp> firstTime;
    std::optional<Timestamp> lastTime;
    bool isFinished = true;
};

/// A series of captures that stay in a file and are loaded on demand: a recording, a trace, or Live's captures.
struct History {
    HistoryId id = 0;
    CaptureFilePtr file;
    /// The number of the recording in `file`.
    std::size_t recording = 0;
    /// Null unless the history is a trace.
    std::shared_ptr<TracePlayer> trace;
    HistoryExtent extent;
    Home home;
    /// Set if `file` is a spool.
    std::shared_ptr<Spool> spool;
    /// How many of the captures the user has saved. Unset if `file` is already one of the user's files.
    std::optional<std::size_t> savedCount;
    /// A warning that the end of the file may be missing, or empty.
    std::string doubt;

    bool isUnsaved() const { return savedCount && *savedCount < extent.captureCount; }
    /// Whether a capture was added in the last few seconds, and more may follow.
    bool isGrowing() const;
    bool holds(const Process& process) const;
    /// True if, for example, one history was saved from the other. Either may be the longer.
    bool isSameRecordingAs(const History& other) const;
    Moment momentOf(std::size_t number) const { return {id, number - extent.firstNumber}; }
};

// These functions read the file, so run them in a Job.

Result<HistoryExtent> currentExtent(const History& history);
/// Calls `take` for each capture of that process, in order.
Result<void> forEachEntry(const History& history, const Process& process,
                          const std::function<void(const CaptureEntry&)>& take);
/// Returns the capture unpinned. If the history is a trace, the capture comes with its trace data.
Result<OpenCapture> loadMoment(const History& history, std::size_t offset, Progress& progress);

} // namespace fragscope::gui

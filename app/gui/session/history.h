#pragma once

#include "app/gui/session/open_capture.h"
#include "engine/store/reader/trace_player.h"

namespace fragscope::gui {

class Spool;

/// What a history held when its file was last read.
struct HistoryExtent {
    std::vector<Process> processes;
    /// In its file.
    std::size_t firstNumber = 0;
    std::size_t captureCount = 0;
    std::optional<Timestamp> firstTime;
    std::optional<Timestamp> lastTime;
    bool isFinished = true;
};

/// Captures over time that stay in a file, and are loaded on demand: a recording, a trace, or what Live has seen.
struct History {
    HistoryId id = 0;
    CaptureFilePtr file;
    /// Which of that file's recordings it is.
    std::size_t recording = 0;
    /// Null unless it is a trace.
    std::shared_ptr<TracePlayer> trace;
    HistoryExtent extent;
    Home home;
    /// Set if `file` is the window's own.
    std::shared_ptr<Spool> spool;
    /// How many of its captures a file of the user's holds, unless `file` is one.
    std::optional<std::size_t> savedCount;
    /// A warning that its end may be missing, or empty.
    std::string doubt;

    bool isUnsaved() const { return savedCount && *savedCount < extent.captureCount; }
    /// Whether a capture was added to it in the last few seconds, and more may follow.
    bool isGrowing() const;
    bool holds(const Process& process) const;
    /// As when one was saved from the other. Either may be the longer.
    bool isSameRecordingAs(const History& other) const;
    Moment momentOf(std::size_t number) const { return {id, number - extent.firstNumber}; }
};

// These read the file, so they are work for a Job.

Result<HistoryExtent> currentExtent(const History& history);
/// Calls `take` for each capture of that process, in order.
Result<void> forEachEntry(const History& history, const Process& process,
                          const std::function<void(const CaptureEntry&)>& take);
/// Unpinned, and with what the trace says of it if it is one.
Result<OpenCapture> loadMoment(const History& history, std::size_t offset, Progress& progress);

} // namespace fragscope::gui

#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/store/reader/capture_file.h"

namespace fragscope {

/// Gives a trace as it is to be shown, from the trace as it is in the file and one of its captures.
using TraceEditor = std::function<TracePtr(const TracePtr&, const Capture&)>;

/// Replays the events of a file's traces up to any capture. A later capture of the same process continues the replay,
/// and any other restarts it. Any thread may use it.
class TracePlayer {
public:
    explicit TracePlayer(CaptureFilePtr file, TraceEditor edit = {}) : file_(std::move(file)), edit_(std::move(edit)) {}

    /// `capture` is what the file gave for the entry.
    Result<TracedMomentPtr> momentAt(const CaptureEntry& entry, const CapturePtr& capture, Progress& progress);
    /// Every mapping call before a capture, in order. For the trace's last capture, also those after it.
    Result<std::vector<Event>> mappingCalls(const CaptureEntry& entry, Progress& progress) const;

private:
    template <typename Replay, Stream... streams>
    struct Playing {
        explicit Playing(TraceKey key) : cursors{EventCursor(key, streams)...} {}

        Replay replay;
        std::array<EventCursor, sizeof...(streams)> cursors;
    };

    Result<TracePtr> turnTo(const CaptureReader& reader, const CaptureEntry& entry, const Capture& capture);
    Result<TracedMomentPtr> play(const CaptureReader& reader, const CaptureEntry& entry, const CapturePtr& capture,
                                 Progress& progress);
    template <typename State>
    Result<void> playTo(const CaptureReader& reader, State& state, std::size_t captureNumber, Progress& progress);
    Result<ExplainedFailure> explain(const CaptureReader& reader, const TracePtr& trace, const Failure& failure,
                                     const Capture& shown, Progress& progress);
    Result<std::vector<ExplainedFailure>> failuresUpTo(const CaptureReader& reader, const TracePtr& trace,
                                                       std::size_t captureNumber, const Capture& shown,
                                                       Progress& progress);

    CaptureFilePtr file_;
    TraceEditor edit_;
    // The rest is used only under the file's lock.
    TraceKey key_;
    TraceLoader loader_{key_};
    TracePtr loaded_;
    TracePtr edited_;
    Playing<MappingReplay, Stream::Older, Stream::Mappings> mappings_{key_};
    Playing<HeapReplay, Stream::Older, Stream::Heap> heap_{key_};
    /// Cached findings for the first failures of the trace `explained_`, in order.
    std::vector<ExplainedFailure> explanations_;
    TracePtr explained_;
};

} // namespace fragscope

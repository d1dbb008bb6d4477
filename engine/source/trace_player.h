#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/store/reader/capture_reader.h"

namespace fragscope {

/// Replays the events of a trace up to any capture. Going forward it carries on; going back it starts again.
class TracePlayer {
public:
    /// `recording` is one of the file's traces.
    TracePlayer(const CaptureReader& reader, std::size_t recording) : reader_(reader), recording_(recording) {}

    Result<TracedMomentPtr> momentAt(const CaptureEntry& entry, const CapturePtr& capture, Progress& progress);
    Result<std::vector<Event>> mappingCalls(const CaptureEntry& entry, Progress& progress) const;

private:
    template <typename Replay, Stream stream>
    struct Playing {
        explicit Playing(std::size_t recording) : cursor(recording, stream) {}

        Replay replay;
        EventCursor cursor;
    };

    bool isLast(const CaptureEntry& entry) const;
    template <typename State>
    Result<void> playTo(State& state, std::size_t captureNumber, Progress& progress);
    Result<Finding> explain(const TracePtr& trace, const Failure& failure, const Capture& shown, Progress& progress);
    Result<std::vector<ExplainedFailure>> failuresUpTo(const TracePtr& trace, std::size_t captureNumber,
                                                       const Capture& shown, Progress& progress);

    const CaptureReader& reader_;
    std::size_t recording_;
    TraceLoader loader_{recording_};
    Playing<MappingReplay, Stream::Mappings> mappings_{recording_};
    Playing<HeapReplay, Stream::Heap> heap_{recording_};
    /// The first of the failures of `explained_`.
    std::vector<Finding> explanations_;
    TracePtr explained_;
};

} // namespace fragscope

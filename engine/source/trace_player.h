#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/store/capture_reader.h"

namespace fragscope {

/// Replays the events of a trace up to any capture. Going forward it carries on; going back it starts again.
class TracePlayer {
public:
    explicit TracePlayer(CaptureReader& reader) : reader_(reader) {}

    Result<TracedMomentPtr> momentAt(const CaptureEntry& entry, const CapturePtr& capture, Progress& progress);
    Result<std::vector<Event>> mappingCalls(std::optional<std::size_t> captureNumber, Progress& progress) const;

private:
    template <typename Replay, Stream stream>
    struct Playing {
        Replay replay;
        EventCursor cursor{stream};
    };

    template <typename State>
    Result<void> playTo(State& state, std::size_t captureNumber, Progress& progress);
    Result<Finding> explain(const TracePtr& trace, const Failure& failure, const Capture& shown, Progress& progress);
    Result<std::vector<ExplainedFailure>> failuresUpTo(const TracePtr& trace, std::size_t captureNumber,
                                                       const Capture& shown, Progress& progress);

    CaptureReader& reader_;
    Playing<MappingReplay, Stream::Mappings> mappings_;
    Playing<HeapReplay, Stream::Heap> heap_;
    /// The first of the failures of `explained_`.
    std::vector<Finding> explanations_;
    TracePtr explained_;
};

} // namespace fragscope

#include "engine/store/reader/trace_player.h"

#include "engine/analysis/names/names.h"
#include "engine/analysis/traces/failures.h"

#include <utility>

namespace fragscope {
namespace {

constexpr std::size_t pastAllCaptures = std::numeric_limits<std::size_t>::max();

bool isLast(const CaptureReader& reader, const CaptureEntry& entry) {
    const auto next = std::ranges::upper_bound(reader.entries(), entry.number, {}, &CaptureEntry::number);
    return std::none_of(next, reader.entries().end(), [&](const CaptureEntry& later) {
        return later.recording == entry.recording && isOneProcess(later.process, entry.process);
    });
}

} // namespace

Result<TracePtr> TracePlayer::turnTo(const CaptureReader& reader, const CaptureEntry& entry, const Capture& capture) {
    const auto load = [&](TraceKey key) {
        if (std::exchange(key_, key) != key) {
            loader_ = TraceLoader(key);
            mappings_ = decltype(mappings_)(key);
            heap_ = decltype(heap_)(key);
        }
        return reader.loadTrace(loader_);
    };
    return reader.traceOf(entry).and_then(load).map([&](const TracePtr& trace) {
        if (std::exchange(loaded_, trace) != trace) {
            edited_ = edit_ ? edit_(trace, capture) : trace;
        }
        return edited_;
    });
}

template <typename State>
Result<void> TracePlayer::playTo(const CaptureReader& reader, State& state, std::size_t captureNumber,
                                 Progress& progress) {
    if (state.cursors.back().isPast(captureNumber)) {
        state = State(key_);
    }
    for (EventCursor& cursor : state.cursors) {
        const auto apply = [&state](const Event& event) { state.replay.apply(event); };
        if (auto played = reader.readEvents(cursor, captureNumber, apply, progress); !played) {
            // Restart after an error, or the next attempt would skip the damaged chunk.
            if (played.error().cause != Cause::Cancelled) {
                state = State(key_);
            }
            return played;
        }
    }
    return {};
}

Result<ExplainedFailure> TracePlayer::explain(const CaptureReader& reader, const TracePtr& trace,
                                              const Failure& failure, const Capture& shown, Progress& progress) {
    const auto entry = std::ranges::find(reader.entries(), failure.captureNumber, &CaptureEntry::number);
    if (entry == reader.entries().end()) {
        return explainFailure(failure, {trace, shown});
    }
    return playTo(reader, mappings_, entry->number, progress)
        .and_then([&] { return reader.load(*entry, progress); })
        .map(withNames)
        .map([&](const CapturePtr& capture) {
            return explainFailure(failure, *capture, mappings_.replay.liveIn(*capture, false), {trace, *capture});
        });
}

Result<std::vector<ExplainedFailure>> TracePlayer::failuresUpTo(const CaptureReader& reader, const TracePtr& trace,
                                                                std::size_t captureNumber, const Capture& shown,
                                                                Progress& progress) {
    // Return early, as building a Blame examines every frame of the trace.
    if (trace->info.failures.empty()) {
        return {};
    }
    if (std::exchange(explained_, trace) != trace) {
        explanations_.clear();
    }
    std::vector<ExplainedFailure> findings;
    for (const Failure& failure : failuresBySite(trace->info.failures, {trace, shown})) {
        if (failure.captureNumber > captureNumber) {
            break;
        }
        if (findings.size() == explanations_.size()) {
            auto finding = explain(reader, trace, failure, shown, progress);
            if (!finding) {
                return fail(finding.error());
            }
            explanations_.push_back(std::move(*finding));
        }
        ExplainedFailure& explained = findings.emplace_back(explanations_[findings.size()]);
        explained.failure = failure;
        if (explained.cause && failure.captureNumber != captureNumber) {
            explained.cause->ranges = {};
        }
        if (failure.captureNumber != captureNumber) {
            explained.finding.ranges = {};
        }
    }
    return findings;
}

Result<TracedMomentPtr> TracePlayer::play(const CaptureReader& reader, const CaptureEntry& entry,
                                          const CapturePtr& capture, Progress& progress) {
    const auto trace = turnTo(reader, entry, *capture);
    if (!trace) {
        return fail(trace.error());
    }
    auto failures = failuresUpTo(reader, *trace, entry.number, *capture, progress);
    if (!failures) {
        return fail(failures.error());
    }
    const TraceInfo& info = (*trace)->info;
    const bool runsToTheEnd =
        info.hasEnded && !info.hasExitCapture && info.eventCount > 0 && reader.finished() && isLast(reader, entry);
    const std::size_t upTo = runsToTheEnd ? pastAllCaptures : entry.number;
    return playTo(reader, mappings_, upTo, progress)
        .and_then([&] { return playTo(reader, heap_, upTo, progress); })
        .map([&] {
            TracedMoment moment = momentOf(*trace, capture, mappings_.replay, heap_.replay, runsToTheEnd);
            moment.failures = std::move(*failures);
            return std::make_shared<const TracedMoment>(std::move(moment));
        });
}

Result<std::vector<Event>> TracePlayer::mappingCalls(const CaptureEntry& entry, Progress& progress) const {
    std::vector<Event> calls;
    const auto read = [&](const CaptureReader& reader) {
        return reader.traceOf(entry).and_then([&](TraceKey key) {
            EventCursor cursor(key, Stream::Mappings);
            return reader.readEvents(
                cursor, isLast(reader, entry) ? pastAllCaptures : entry.number,
                [&](const Event& call) { calls.push_back(call); }, progress);
        });
    };
    return file_->withReader(read).map([&] { return std::move(calls); });
}

Result<TracedMomentPtr> TracePlayer::momentAt(const CaptureEntry& entry, const CapturePtr& capture,
                                              Progress& progress) {
    return file_->withReader([&](const CaptureReader& reader) { return play(reader, entry, capture, progress); });
}

} // namespace fragscope

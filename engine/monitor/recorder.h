#pragma once

#include "engine/base/durations.h"
#include "engine/scan/probe.h"

namespace fragscope {

struct RecordPlan {
    /// One that is given by name is followed through restarts.
    std::vector<ProcessChoice> targets;
    /// The sizes of every process, without maps.
    bool all = false;
    Detail detail = Detail::Layout;
    /// Each triggers a full capture as a target crosses it.
    std::optional<Bytes> belowFree;
    std::optional<std::uint64_t> aboveMappings;
};

/// What one look at the machine gave.
struct Round {
    Sample sample;
    std::vector<TitledCapture> captures;
    /// Exits, restarts and triggers, in sentences.
    std::vector<std::string> events;
    bool triggered = false;
    /// Without the full captures of triggers, which are rare.
    std::chrono::duration<double> scanTime{};
};

/// Takes one round after another. It neither waits nor writes.
class Recorder {
public:
    Recorder(ProbePtr probe, RecordPlan plan);

    /// The first fails unless every target can be captured.
    Result<Round> takeRound(Progress& progress);
    /// Every target has exited, and none can come back.
    bool isDone() const;

private:
    struct Target {
        ProcessChoice choice;
        /// While it runs.
        std::optional<Process> process;
        /// If this round captured it, and no other target is the same process.
        std::optional<Readings<Gauge>> readings;
        bool isBelowFree = false;
        bool isAboveMappings = false;
        /// Why the last round could not scan it, so that this is said once.
        std::string trouble;
    };

    Result<CapturePtr> scan(Target& target, Progress& progress);
    Result<void> visit(Target& target, Round& round, Progress& progress);
    void checkTriggers(Target& target, Round& round, Progress& progress);

    ProbePtr probe_;
    RecordPlan plan_;
    std::vector<Target> targets_;
    bool started_ = false;
};

/// The interval that keeps scanning to a quarter of the time, and is otherwise the one asked for.
Duration backedOff(Duration asked, std::chrono::duration<double> scanTime);

} // namespace fragscope

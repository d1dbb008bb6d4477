#pragma once

#include "engine/base/durations.h"
#include "engine/scan/probe.h"

namespace fragscope {

struct RecordPlan {
    /// A target that is given by name is followed through restarts.
    std::vector<ProcessChoice> targets;
    /// Records the sizes of every process, without capturing them.
    bool all = false;
    Detail detail = Detail::Layout;
    /// Thresholds. Each triggers a full capture when a target crosses it.
    std::optional<Bytes> belowFree;
    std::optional<std::uint64_t> aboveMappings;
};

/// The result of one pass over the targets.
struct Round {
    Sample sample;
    std::vector<TitledCapture> captures;
    /// Exits, restarts and triggers, in sentences.
    std::vector<std::string> events;
    bool triggered = false;
    /// Excludes the full captures that triggers take, which are rare.
    std::chrono::duration<double> scanTime{};
};

/// Takes one round after another. It neither waits nor writes.
class Recorder {
public:
    Recorder(ProbePtr probe, RecordPlan plan);

    /// The first round fails unless every target can be captured.
    Result<Round> takeRound(Progress& progress);
    /// Every target has exited, and none can come back.
    bool isDone() const;

private:
    struct Target {
        ProcessChoice choice;
        /// Set while the target runs.
        std::optional<Process> process;
        /// Set if this round captured the target, and no earlier target is the same process.
        std::optional<Readings<Gauge>> readings;
        bool isBelowFree = false;
        bool isAboveMappings = false;
        /// Why the last round could not scan the target. It is kept so that the error is reported only once.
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

/// Returns `asked`, lengthened if needed so that scanning takes at most a quarter of the time.
Duration backedOff(Duration asked, std::chrono::duration<double> scanTime);

} // namespace fragscope

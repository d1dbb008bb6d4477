#pragma once

#include "engine/model/contents.h"
#include "engine/model/trace.h"
#include "engine/store/output/output_file.h"
#include "engine/trace/hooked_process.h"

namespace fragscope {

struct TracePlan {
    /// `launch.options` is ignored: trace() derives it from `options`.
    Launch launch;
    TraceOptions options;
    OutputRequest output;
    Contents contents = Contents::LeftOut;
    /// The interval between captures. As in a recording, it grows if scans are slow.
    Duration every = std::chrono::seconds(1);
    /// Both callbacks run on the tracing thread, and may be unset. `onNote` gets each note as it is made.
    std::function<void(const std::string&)> onNote;
    /// Called once, when readers can first open the file.
    std::function<void()> onFirstWrite;
};

struct TraceOutcome {
    TraceInfo info;
    /// The number of captures in the file.
    std::size_t captureCount = 0;
    /// Why the file lacks the end of the trace, or all of it, and what it does hold.
    std::optional<Error> loss;
    /// See OutputFile::keptNote().
    std::string keptNote;
};

/// Runs the command and writes its trace until the program ends. If `stop` is cancelled first, the file is closed and
/// the program goes on untraced, so there is no exit status. The program also goes on if writing the file fails. An
/// error means that the program was not started.
Result<TraceOutcome> trace(const TracePlan& plan, const Progress& stop);

} // namespace fragscope

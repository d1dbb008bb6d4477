#pragma once

#include "engine/model/contents.h"
#include "engine/model/trace.h"
#include "engine/store/output/output_file.h"
#include "engine/trace/hooked_process.h"

namespace fragscope {

struct TracePlan {
    /// Its options follow from those below.
    Launch launch;
    TraceOptions options;
    OutputRequest output;
    Contents contents = Contents::LeftOut;
    /// Between captures. It backs off as a recording's does.
    Duration every = std::chrono::seconds(1);
    /// These two are called on the tracing thread, and may be unset. The first gets each note as it is made.
    std::function<void(const std::string&)> onNote;
    /// Once the file can be opened.
    std::function<void()> onFirstWrite;
};

struct TraceOutcome {
    TraceInfo info;
    /// Those in the file.
    std::size_t captureCount = 0;
    /// Why the file lacks the end of the trace, or all of it, and what it does hold.
    std::optional<Error> loss;
    /// As OutputFile gives it.
    std::string keptNote;
};

/// Runs the command and writes its trace, until it ends. If `stop` is cancelled first, the file is closed and the
/// program goes on untraced, so there is no exit status. If the file cannot be written to any more, the program goes
/// on too. An error means that the program was not started.
Result<TraceOutcome> trace(const TracePlan& plan, const Progress& stop);

} // namespace fragscope

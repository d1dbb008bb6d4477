#pragma once

#include "engine/model/contents.h"
#include "engine/model/trace.h"
#include "engine/store/output/output_file.h"
#include "engine/symbols/symbols.h"
#include "engine/trace/injector.h"

namespace fragscope {

struct TracePlan {
    Launch launch;
    /// A running process to join, in place of `launch`.
    std::optional<Pid> pid;
    /// As in ScanRequest.
    std::optional<std::uint64_t> startTime;
    TraceOptions options;
    OutputRequest output;
    Contents contents = Contents::LeftOut;
    /// The interval between captures. As in a recording, it grows if scans are slow.
    Duration every = std::chrono::seconds(1);
    /// After this long, the program goes on untraced.
    std::optional<Duration> duration;
    SymbolSources symbols;
    /// Both callbacks may be unset. Each runs on some thread of the tracer, one call at a time. `onNote` gets each note
    /// as it is made.
    std::function<void(const std::string&)> onNote;
    /// Called once, when readers can first open the file.
    std::function<void()> onFirstWrite;
};

struct TraceOutcome {
    /// That of the first process. Its counts of events and losses are those of all processes.
    TraceInfo info;
    Pid pid = 0;
    std::size_t processCount = 1;
    /// The number of captures in the file.
    std::size_t captureCount = 0;
    /// Why the file lacks the end of the trace, or all of it, and what it does hold.
    std::optional<Error> loss;
    /// See OutputFile::keptNote().
    std::string keptNote;
};

/// Runs the command or joins the process, and writes its trace until it and any followed children end. If `stop` is
/// cancelled first, the file is closed and the program goes on untraced, so there is no exit status. The program also
/// goes on if writing the file fails. An error means that the program was not started or joined.
Result<TraceOutcome> trace(const TracePlan& plan, const Progress& stop);

} // namespace fragscope

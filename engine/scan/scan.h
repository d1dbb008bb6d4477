#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/model/sample.h"

namespace fragscope {

// The build picks the folder that implements these for its system. Each may be called from any thread.

/// Every process that has an address space, by pid.
Result<std::vector<ListedProcess>> listProcesses();

/// The time, the host and its memory, with no process.
Sample sampleMachine();

struct ScanRequest {
    Pid pid = 0;
    Detail detail = Detail::Counters;
    /// Process::startTime from an earlier look. With it, a reused pid counts as the target being gone.
    std::optional<std::uint64_t> startTime;
    /// Fill in Usage::resident, which costs nothing, where the detail is too low to add it up.
    bool withTotals = false;
};

/// Reads a live process without stopping or changing it. The capture is whole: if the target exits meanwhile the
/// result is Cause::TargetGone, and if it turns into another program the scan starts again.
Result<CapturePtr> scanProcess(const ScanRequest& request, Progress& progress);

} // namespace fragscope

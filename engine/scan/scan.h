#pragma once

#include "engine/model/capture.h"
#include "engine/model/progress.h"
#include "engine/model/result.h"

namespace fragscope {

// The build picks the folder that implements these for its system. Both may be called from any thread.

/// Every process that has an address space, by pid.
Result<std::vector<ListedProcess>> listProcesses();

struct ScanRequest {
    Pid pid = 0;
    Detail detail = Detail::Counters;
    /// Process::startTime from an earlier look. With it, a reused pid counts as the target being gone.
    std::optional<std::uint64_t> startTime;
};

/// Reads a live process without stopping or changing it. The capture is whole: if the target exits meanwhile the
/// result is Cause::TargetGone, and if it turns into another program the scan starts again.
Result<CapturePtr> scanProcess(const ScanRequest& request, Progress& progress);

} // namespace fragscope

#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/heap/leak_check.h"
#include "engine/memory/process_memory.h"
#include "engine/model/sample.h"

namespace fragscope {

// The build picks the folder that implements these functions for its system. Each may be called from any thread.

/// Lists every process that has an address space, sorted by pid. Detail::Counters adds the proportional and unique
/// sizes, for which Linux walks the pages of every process.
Result<std::vector<ListedProcess>> listProcesses(Detail detail = Detail::Layout);

/// Samples the time, the host name and the host's memory. The sample has no processes.
Sample sampleMachine();

struct ScanRequest {
    Pid pid = 0;
    Detail detail = Detail::Counters;
    /// Process::startTime from an earlier scan or list. If it is set, a reused pid counts as the target being gone.
    std::optional<std::uint64_t> startTime;
    /// Fills in Usage::resident even if the detail is too low to have counters to add up. This costs nothing.
    bool withTotals = false;
    /// For Detail::Heap.
    LeakCheck leaks = LeakCheck::No;
    /// False for a scan from inside someone else's program, to which a thread would add a stack.
    bool mayStartThreads = true;
};

/// Reads a live process without stopping or changing it. The capture is never partial. If the target exits meanwhile,
/// the result is Cause::TargetGone. If it executes another program, the scan starts again.
Result<CapturePtr> scanProcess(const ScanRequest& request, Progress& progress);

/// The bytes of a running process that are in RAM. Reading them pages nothing in.
Result<MemoryPtr> openMemory(const Process& process);

} // namespace fragscope

#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/model/capture.h"
#include "engine/model/trace.h"
#include "engine/trace/live_estimate.h"

#include <deque>

namespace fragscope {

/// The blocks in the heap of a process that was running before it was traced, as events that allocate them.
struct OlderBlocks {
    /// Each is for TraceWriter::addOlderBlocks().
    std::deque<std::string> chunks;
    LiveEstimate live;
    /// Says so if most of the heap is with an allocator whose calls the hook cannot see. Otherwise empty.
    std::string note;
};

/// Reads the heaps whose calls the hook sees. `isOfGlibc` says whether the process's malloc is glibc's. The blocks get
/// `stack`.
Result<OlderBlocks> readOlderBlocks(Pid pid, bool isOfGlibc, StackId stack, Progress& progress);

} // namespace fragscope

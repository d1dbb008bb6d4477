#pragma once

#include "engine/base/range.h"

#include <chrono>
#include <optional>
#include <string>

namespace fragscope {

/// One run of a command under one allocator.
struct TrialRun {
    std::string allocator;
    int exitStatus = 0;
    std::optional<Bytes> peakAddressSpace;
    std::optional<Bytes> peakResident;
    /// The largest usable block, at its smallest in any capture.
    std::optional<Bytes> smallestLargestFree;
    std::chrono::duration<double> time{};
};

struct Trial {
    /// The first is under the program's own allocator.
    std::vector<TrialRun> runs;
    /// The allocators that are not installed.
    std::vector<std::string> missing;
};

/// How a run does better than the first, such as "41% less address space". Empty if it does not: a gain counts from
/// a tenth, and is void if the run failed where the first did not, or was as much worse in another figure.
std::string gainOf(const TrialRun& run, const TrialRun& baseline);

/// Which allocators help, or that none does.
std::string verdictOf(const Trial& trial);

} // namespace fragscope

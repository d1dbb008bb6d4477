#pragma once

#include "engine/base/range.h"

#include <chrono>
#include <optional>
#include <string>

namespace fragscope {

/// One run of a command under one allocator, or with one setting.
struct TrialRun {
    std::string allocator;
    int exitStatus = 0;
    std::optional<Bytes> peakAddressSpace;
    std::optional<Bytes> peakResident;
    /// The minimum, over all captures, of the largest usable block.
    std::optional<Bytes> smallestLargestFree;
    std::chrono::duration<double> time{};
    /// The resident size over the second half of the run, if it held steady. It shows what is kept after a peak.
    std::optional<Bytes> settledResident;
    /// The resident size averaged over the run's time, and as the program exited.
    std::optional<Bytes> meanResident;
    std::optional<Bytes> finalResident;
    /// The shell's words that give these settings without fragscope-cli, or empty.
    std::string environment;
};

struct Trial {
    /// The first run uses the program's own allocator.
    std::vector<TrialRun> runs;
    /// The allocators that are not installed.
    std::vector<std::string> missing;
};

/// Says how `run` improves on `baseline`, such as "41% less address space". A gain must be at least 10%. The text is
/// empty if there is no gain, or if `run` fails with another exit status than `baseline`. It is also empty if `run` is
/// 10% worse in resident memory, or in its largest block where the baseline's is under 4 GiB.
std::string gainOf(const TrialRun& run, const TrialRun& baseline);

/// The run that helps most, or null. A run that stops a failure comes first, and then the one with the least in RAM.
const TrialRun* winnerOf(const Trial& trial);

/// Which allocators help, or that none does.
std::string verdictOf(const Trial& trial);

} // namespace fragscope

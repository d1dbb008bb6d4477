#pragma once

#include "engine/import/linux/images.h"
#include "engine/import/linux/stacks.h"
#include "engine/model/capture.h"

namespace fragscope {

struct PageCounts {
    Bytes resident = 0;
    /// Resident and mapped by this process alone.
    Bytes exclusive = 0;
    Bytes swapped = 0;
};

/// The images and stacks that were found in the mappings, which the lines of maps do not state.
struct LinuxFindings {
    std::vector<FoundImage> images;
    std::vector<FoundStack> stacks;
    /// The kernel keeps counters per mapping. If a mapping is split into regions, this is used to divide its counters.
    std::function<PageCounts(Range)> countPages;
    /// Unset if the source has no build ids.
    std::function<std::string(const FoundImage&)> buildIdOf;
    /// Gives a thread's name, or an empty string. Unset if the source has no names.
    std::function<std::string(std::uint32_t threadId)> nameOfThread;
};

/// Classifies the mappings. Those above the ceiling, such as [vsyscall], belong to the kernel and are left out.
Result<CapturePtr> linuxCapture(CaptureInfo info, const ProcMaps& maps, const LinuxFindings& findings);

} // namespace fragscope

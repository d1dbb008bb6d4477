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

/// What was worked out about the mappings, beyond their own lines.
struct LinuxFindings {
    std::vector<FoundImage> images;
    std::vector<FoundStack> stacks;
    /// The kernel counts by mapping. Where one holds several things, this divides its counters among them.
    std::function<PageCounts(Range)> countPages;
};

/// Classifies the mappings. Those above the ceiling, such as [vsyscall], are the kernel's and are left out.
Result<CapturePtr> linuxCapture(CaptureInfo info, const ProcMaps& maps, const LinuxFindings& findings);

} // namespace fragscope

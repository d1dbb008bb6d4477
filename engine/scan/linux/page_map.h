#pragma once

#include "engine/import/linux_capture.h"
#include "engine/scan/linux/proc_dir.h"

namespace fragscope {

/// Counts the pages of a range through /proc/PID/pagemap, which pages nothing in. What cannot be read counts as absent.
PageCounts countPages(const ProcDir& task, Range range, Bytes pageSize);

} // namespace fragscope

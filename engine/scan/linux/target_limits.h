#pragma once

#include "engine/import/linux/images.h"
#include "engine/model/limits.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

Bytes systemPageSize();

/// The end of the last mapping that does not belong to the kernel.
Address highestUsed(const ProcMaps& maps);

/// Combines the target's resource limits, the host's settings, and the limits inferred from the mappings' addresses.
Limits readLimits(const ProcDir& proc, const ProcDir& task, const ProcMaps& maps, std::span<const FoundImage> images);

Usage readUsage(const ProcDir& proc, std::string_view status);

} // namespace fragscope

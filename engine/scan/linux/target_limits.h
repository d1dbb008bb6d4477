#pragma once

#include "engine/import/linux/images.h"
#include "engine/model/limits.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

Bytes systemPageSize();

/// The end of the last mapping that is not the kernel's own.
Address highestUsed(const ProcMaps& maps);

/// The target's own resource limits, this machine's settings, and what follows from where things were placed.
Limits readLimits(const ProcDir& proc, const ProcDir& task, const ProcMaps& maps, std::span<const FoundImage> images);

Usage readUsage(const ProcDir& proc, std::string_view status);

} // namespace fragscope

#pragma once

#include "engine/import/linux/images.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// Resolves two ambiguities in the file names of maps. "\012" may be a newline or those four characters, and "
/// (deleted)" may be the kernel's remark or part of the name.
void resolveFileNames(const ProcDir& task, ProcMaps& maps);

/// Implements SegmentReader by reading the file itself. Reading the target's memory instead would page it in.
std::optional<std::vector<LoadSegment>> readSegments(const ProcDir& task, const Mapping& mapping,
                                                     const Backing& backing);

} // namespace fragscope

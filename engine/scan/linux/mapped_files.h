#pragma once

#include "engine/import/linux/images.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// Settles the two things that maps leaves in doubt: "\012" may be a newline or those four characters, and
/// " (deleted)" may be the kernel's remark or part of the name.
void resolveFileNames(const ProcDir& task, ProcMaps& maps);

/// A SegmentReader's answer, from the file itself. The target's memory is not read, as that would page it in.
std::optional<std::vector<LoadSegment>> readSegments(const ProcDir& task, const Mapping& mapping,
                                                     const Backing& backing);

} // namespace fragscope

#pragma once

#include "engine/base/byte_source.h"
#include "engine/import/linux/images.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// Resolves two ambiguities in the file names of maps. "\012" may be a newline or those four characters, and "
/// (deleted)" may be the kernel's remark or part of the name.
void resolveFileNames(const ProcDir& task, ProcMaps& maps);

/// The very file that is mapped, or an empty source if it cannot be opened. Reading the target's memory instead would
/// page it in.
ByteSource openMappedFile(const ProcDir& task, const Mapping& mapping, const Backing& backing);

/// As a SegmentReader.
std::optional<std::vector<LoadSegment>> segmentsOf(const ByteSource& file);

} // namespace fragscope

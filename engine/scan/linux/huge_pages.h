#pragma once

#include "engine/scan/linux/page_map.h"

namespace fragscope {

/// Sets Counter::HugeBlank where private memory is on huge pages, by reading a few of the small pages in them.
/// The kernel cannot tell which part of a huge page was ever written, but what was not is still zero.
/// It reads only what is resident, and leaves the counter unknown where this user may not read the memory.
void sampleBlankHugePages(const ProcDir& task, const PageMap& pageMap, ProcMaps& maps, Bytes pageSize);

} // namespace fragscope

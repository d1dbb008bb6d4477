#pragma once

#include "engine/scan/linux/page_map.h"

namespace fragscope {

/// Estimates Counter::HugeBlank for private memory on huge pages, by reading a sample of the small pages in them. The
/// kernel cannot tell which parts of a huge page were ever written, but the unwritten parts are still zero. It reads
/// only resident pages, and leaves the counter unknown if this user may not read the memory.
void sampleBlankHugePages(const ProcDir& task, const PageMap& pageMap, ProcMaps& maps, Bytes pageSize);

} // namespace fragscope

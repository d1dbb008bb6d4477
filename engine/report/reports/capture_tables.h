#pragma once

#include "engine/analysis/space/free_space.h"
#include "engine/analysis/usage/summary.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// The summary by type.
Table typeTable(const CapturePtr& capture, const Summary& summary);

Table moduleTable(const CapturePtr& capture);

Table freeBlockTable(const CapturePtr& capture, std::vector<FreeBlock> blocks);

} // namespace fragscope

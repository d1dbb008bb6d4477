#pragma once

#include "engine/analysis/free_space.h"
#include "engine/analysis/summary.h"
#include "engine/report/table.h"

namespace fragscope {

/// The summary by type.
Table typeTable(const CapturePtr& capture, const Summary& summary);

Table moduleTable(const CapturePtr& capture);

Table freeBlockTable(const CapturePtr& capture, std::vector<FreeBlock> blocks);

} // namespace fragscope

#pragma once

#include "engine/analysis/space/free_space.h"
#include "engine/analysis/usage/summary.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// The summary by type.
Table typeTable(const CapturePtr& capture, const Summary& summary);

/// Shows each figure of a typeTable() beside its change from `before` to `after`.
Table withTypeChanges(Table types, const Summary& before, const Summary& after);
Table moduleTable(const CapturePtr& capture);

Table freeBlockTable(const CapturePtr& capture, std::vector<FreeBlock> blocks);

} // namespace fragscope

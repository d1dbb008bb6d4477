#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// The mode of each heap, and what it holds if that was traced.
Table heapTable(const TracedMomentPtr& moment);

// In the functions below, `heap` must be the moment's own.

Table pinTable(const TracedMomentPtr& moment, const HeapUse& heap);
Table blockTable(const TracedMomentPtr& moment, const HeapUse& heap);

} // namespace fragscope

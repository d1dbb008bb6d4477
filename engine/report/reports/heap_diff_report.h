#pragma once

#include "engine/analysis/diff/heap_diff.h"
#include "engine/report/table/table.h"

namespace fragscope {

using HeapDiffPtr = std::shared_ptr<const HeapDiff>;

/// A row's ranges are its blocks in the later heap.
Table kindChangeTable(const HeapDiffPtr& diff);
/// A row has the ranges and the stack of its call site in `after`.
Table callSiteChangeTable(const TracedMomentPtr& before, const TracedMomentPtr& after);

/// The changes in the sums, and the two tables.
Section heapDiffSection(const HeapDiffPtr& diff);

} // namespace fragscope

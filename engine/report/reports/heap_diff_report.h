#pragma once

#include "engine/analysis/diff/heap_diff.h"
#include "engine/report/table/table.h"

namespace fragscope {

using HeapDiffPtr = std::shared_ptr<const HeapDiff>;

/// A row's ranges are its blocks in the later heap.
Table kindChangeTable(const HeapDiffPtr& diff);
/// A row has the ranges and the stack of its call site in `after`.
Table callSiteChangeTable(const TracedMomentPtr& before, const TracedMomentPtr& after);

/// Adds a sentence and a section on the heaps if both sides have one, and otherwise a table of the call sites of two
/// traces' mappings. The moments may be null.
void addHeapChanges(Report& report, const Capture& before, const TracedMomentPtr& tracedBefore, const Capture& after,
                    const TracedMomentPtr& tracedAfter);

} // namespace fragscope

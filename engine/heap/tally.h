#pragma once

#include "engine/model/heap.h"

#include <functional>

namespace fragscope {

/// Gives the whole pages of a hole that the allocator's release call would give back.
using ReturnRule = std::function<Range(Range hole, const HeapSpan& span)>;

/// Fills in a heap's sums, pages, histograms and pins from its blocks and spans. `resident` is null if it is not known
/// which pages are in RAM, and `returns` is unset for an allocator whose release call is not modelled.
void tally(Heap& heap, const RangeSet* resident, const ReturnRule& returns);

} // namespace fragscope

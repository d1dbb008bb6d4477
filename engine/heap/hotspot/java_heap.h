#pragma once

#include "engine/heap/hotspot/vm.h"

namespace fragscope::hotspot {

struct JavaHeap {
    Range reserved;
    /// What is filled with objects, whether they are still reachable or not.
    RangeSet used;
    /// Set in place of the ranges for ZGC, whose addresses are not read.
    std::optional<HeapSums> totals;
};

/// Each garbage collector has a path of its own. Check Vm::trouble() afterwards.
JavaHeap readJavaHeap(const HeapTarget& target, Vm& vm);

} // namespace fragscope::hotspot

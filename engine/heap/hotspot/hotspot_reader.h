#pragma once

#include "engine/heap/allocator_reading.h"

namespace fragscope::hotspot {

/// Reads how full the Java heap, the metaspace and the code cache are. `module` is libjvm.so.
AllocatorReading read(const HeapTarget& target, const Module& module);

} // namespace fragscope::hotspot

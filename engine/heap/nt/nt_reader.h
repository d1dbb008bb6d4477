#pragma once

#include "engine/heap/allocator_reading.h"

namespace fragscope::nt {

/// Reads the NT heaps of a Windows process, each as one arena. Nothing if it has none.
std::optional<AllocatorReading> read(const HeapTarget& target);

} // namespace fragscope::nt

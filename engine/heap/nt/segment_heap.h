#pragma once

#include "engine/heap/allocator_reading.h"

namespace fragscope::nt {

/// Reads what the segment heaps hold. What is in use is encoded with hidden keys, so all of it counts as unread.
std::optional<AllocatorReading> readSegmentHeaps(const HeapTarget& target);

} // namespace fragscope::nt

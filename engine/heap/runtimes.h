#pragma once

#include "engine/heap/allocator_reading.h"

namespace fragscope {

/// Finds the allocators that the program and its libraries bring, and reads each as deeply as there is a reader for.
std::vector<AllocatorReading> readRuntimes(const HeapTarget& target);

} // namespace fragscope

#pragma once

#include "engine/heap/allocator_reading.h"

namespace fragscope::glibc {

/// Nothing if the process does not use glibc's malloc. If the C library's data is swapped out or not in the dump, the
/// allocator is only recognised.
std::optional<AllocatorReading> read(const HeapTarget& target);

} // namespace fragscope::glibc

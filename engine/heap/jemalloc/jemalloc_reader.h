#pragma once

#include "engine/heap/allocator_reading.h"

namespace fragscope::jemalloc {

/// Reads jemalloc 5, which `module` holds. The blocks in its thread caches count as in use.
AllocatorReading read(const HeapTarget& target, const Module& module);

/// For a jemalloc that is linked in and exports nothing, as in many Rust programs.
std::optional<AllocatorReading> readIfLinkedIn(const HeapTarget& target);

} // namespace fragscope::jemalloc

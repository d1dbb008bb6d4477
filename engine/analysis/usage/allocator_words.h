#pragma once

#include "engine/model/heap.h"

namespace fragscope {

/// How a sentence speaks of an allocator.
struct AllocatorWords {
    /// As in "free inside malloc".
    std::string_view name;
    /// As in "in use in malloc's blocks".
    std::string_view blocks;
    /// As in "malloc_trim(0) would give back 3 MiB". Empty if the allocator has no release call.
    std::string_view release;
    /// A sentence that names the allocator's own way to look inside.
    std::string_view tool;
};

const AllocatorWords& wordsFor(AllocatorName name);

/// The allocators with at least a tenth of what is in use, as in "malloc's blocks and Python's objects".
std::string whereInUse(const Heap& heap);
/// Likewise for the free memory in RAM, as in "malloc and Python's pools".
std::string whereFree(const Heap& heap);
/// The release call that gives back most. It is empty if the allocators with the free memory have none.
std::string_view releaseCallOf(const Heap& heap);

/// "Java heap", or "Python's pools".
std::string_view titleOf(const Heap& heap, const Arena& arena);

} // namespace fragscope

#pragma once

#include "engine/heap/heap_target.h"

namespace fragscope::jemalloc {

/// A run of pages: a slab of small blocks, one large block, or free pages.
struct Extent {
    Range range;
    /// How its fields are packed depends on the version.
    std::uint64_t flags = 0;
    /// A large block starts at a random offset, to spread blocks over the processor's cache.
    std::uint16_t firstOffset = 0;
    /// The copy of the size class that the map of pages has.
    std::uint16_t classInMap = 0;
    /// For a slab, a set bit is a free block.
    std::array<std::uint64_t, 8> freeBits{};
};

struct ExtentMap {
    /// In address order.
    std::vector<Extent> extents;
    /// False if some of the map is swapped out or not in the dump.
    bool isWhole = true;
};

/// The map's root lies in the zero-filled data of the module that holds jemalloc, and has at least this size.
constexpr Bytes smallestRoot = 256 * kibibyte;

/// Walks jemalloc's map from pages to extents. Unlike its statistics, the map is the same in every build.
ExtentMap readExtents(const HeapTarget& target, const Module& module);

} // namespace fragscope::jemalloc

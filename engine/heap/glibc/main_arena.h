#pragma once

#include "engine/heap/glibc/chunk.h"

namespace fragscope::glibc {

/// Where the fields of an arena (malloc_state) are. Only `top` differs between versions; the rest follow from it.
struct ArenaLayout {
    static constexpr Bytes binCount = 127;

    Bytes word = 8;
    Bytes top = 0;

    /// The fast bins lie between here and `top`.
    static constexpr Bytes afterFlags = 8;
    Bytes bins() const { return top + 2 * word; }
    Bytes lastBin() const { return bins() + (binCount - 1) * 2 * word; }
    Bytes next() const { return bins() + binCount * 2 * word + 16; }
    Bytes largestSize() const { return next() + 5 * word; }
};

/// What glibc counts for the whole process (malloc_par).
struct Parameters {
    std::uint64_t directCount = 0;
    Bytes directBytes = 0;
    /// Where the main arena's first memory starts, or 0 if it has none.
    Address firstMemory = 0;
};

struct MainArena {
    Address start = 0;
    ArenaLayout layout;
    /// Not found if the program has changed M_MMAP_MAX, whose default marks them.
    std::optional<Parameters> parameters;
};

/// Searches the data of the C library, or of a statically linked program. There is none before the first malloc.
std::optional<MainArena> findMainArena(const HeapTarget& target);

/// Whether the arena at `start` has this layout, going by its last bin, which is always empty.
bool hasLayout(const HeapTarget& target, Address start, const ArenaLayout& layout);

bool isCLibrary(const Capture& capture, const Region& region);

} // namespace fragscope::glibc

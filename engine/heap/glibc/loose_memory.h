#pragma once

#include "engine/heap/glibc/arenas.h"

namespace fragscope::glibc {

// Searches for the memory that no list of glibc's leads to. Each function looks only at the anonymous memory outside
// the `known` pieces, and returns pieces whose `arena` is 0.

/// The pieces of a main arena that is not contiguous.
std::vector<Piece> findMainPieces(const HeapTarget& target, std::span<const Piece> known, const ArenaState& arena,
                                  Address firstMemory);

/// Memory with the shape of a thread arena's heap, for when the ring of arenas could not be followed to its end.
std::vector<Piece> findUnreachedHeaps(const HeapTarget& target, std::span<const Piece> known);

/// With glibc's own count in `parameters`, the search ends as soon as it has them all, and takes no more than that.
std::vector<Piece> findDirectChunks(const HeapTarget& target, std::span<const Piece> known,
                                    const std::optional<Parameters>& parameters);

} // namespace fragscope::glibc

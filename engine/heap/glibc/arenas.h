#pragma once

#include "engine/heap/glibc/main_arena.h"

namespace fragscope::glibc {

/// A copy of one arena's own state.
class ArenaState {
public:
    /// Nothing if it is absent.
    static std::optional<ArenaState> read(const HeapTarget& target, Address start, const ArenaLayout& layout);

    Address start() const { return start_; }
    Range range() const { return {start_, start_ + systemMemoryOffset() + 2 * layout_.word}; }
    /// The last chunk, which is free and grows with the arena.
    Address top() const { return wordAt(layout_.top); }
    Address next() const { return wordAt(layout_.next()); }
    Bytes systemMemory() const { return wordAt(systemMemoryOffset()); }
    /// False once brk has failed, and the main arena has taken memory elsewhere.
    bool isContiguous() const;
    /// The addresses of the words that hold the heads of the fast bins that are not empty.
    std::vector<Address> fastBins() const;
    /// Reads the arena again.
    std::optional<ArenaState> now(const HeapTarget& target) const { return read(target, start_, layout_); }

    bool operator==(const ArenaState& other) const;

private:
    ArenaState(Address start, const ArenaLayout& layout, std::string bytes)
        : start_(start), layout_(layout), bytes_(std::move(bytes)) {}

    Address wordAt(Bytes offset) const { return wordIn(&bytes_[offset], layout_.word); }
    Bytes systemMemoryOffset() const;

    Address start_;
    ArenaLayout layout_;
    std::string bytes_;
};

struct Arenas {
    /// The main arena comes first.
    std::vector<ArenaState> states;
    /// In no order. Their `arena` is an index into `states`.
    std::vector<Piece> pieces;
    std::vector<HeapBreak> breaks;
    /// False if some arena, or some of a thread arena's heaps, could not be reached.
    bool isComplete = true;
};

/// Follows the ring of arenas. It finds all their memory, except that of a main arena that is not contiguous.
Arenas readArenas(const HeapTarget& target, const MainArena& main);

/// The first chunk at or just after `address`, which follows padding that is zero. Nothing if there is no header.
std::optional<Address> firstChunkFrom(const HeapTarget& target, Address address);

/// The size, and the alignment, that a thread arena's heaps have by default.
Bytes usualHeapSize(const HeapTarget& target);

} // namespace fragscope::glibc

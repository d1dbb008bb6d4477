#pragma once

#include "engine/heap/heap_target.h"
#include "engine/heap/memory_window.h"

/// glibc's malloc, as seen from outside. Its layout is taken from the data and never from a version number, because
/// distributions backport changes. docs/heaps.md has the method.
namespace fragscope::glibc {

// A chunk is glibc's word for a block. It starts with two words: the size of the previous chunk, which is valid only
// if that one is free, and its own size. The low bits of its own size are these flags.
constexpr Bytes previousInUse = 1;
constexpr Bytes mappedDirectly = 2;
constexpr Bytes inThreadArena = 4;
constexpr Bytes flagBits = 7;

/// A chunk's header, and the word after it, in which a free chunk links to the next of its list.
struct ChunkHead {
    Bytes previousSize = 0;
    Bytes sizeAndFlags = 0;
    Address link = 0;

    Bytes size() const { return sizeAndFlags & ~flagBits; }
    bool has(Bytes flag) const { return (sizeAndFlags & flag) != 0; }
};

/// Nothing if the header is absent. The link is 0 if it alone is absent.
inline std::optional<ChunkHead> readChunk(const HeapTarget& target, Address chunk) {
    const Bytes word = target.wordSize();
    std::array<char, 24> bytes{};
    if (target.memory.readWhilePresent(chunk, std::span(bytes).first(3 * word)) < 2 * word) {
        return std::nullopt;
    }
    return ChunkHead{wordIn(bytes.data(), word), wordIn(&bytes[word], word), wordIn(&bytes[2 * word], word)};
}

/// Since 2.32, and in some backports, the links of fast bins and thread caches are scrambled with their own address.
enum class Links : std::uint8_t { Plain, Scrambled };

/// `place` is where the link is stored.
constexpr Address decodeLink(Address stored, Address place, Links links) {
    return links == Links::Scrambled ? stored ^ place >> 12 : stored;
}

/// Addresses that one arena, or one directly mapped chunk, holds.
struct Piece {
    enum class Content : std::uint8_t { Chunks, OneDirectChunk, Unreadable };

    Range range;
    /// An index into Heap::arenas.
    std::size_t arena = 0;
    /// What lies before it is the allocator's own.
    Address firstChunk = 0;
    Content content = Content::Chunks;
};

/// Limits the single reads that following lists and searching for headers may make, whatever the heap holds.
class ReadBudget {
public:
    /// False if the budget is used up.
    bool take() { return ++taken_ <= most; }

private:
    static constexpr std::uint64_t most = 4'000'000;

    std::uint64_t taken_ = 0;
};

} // namespace fragscope::glibc

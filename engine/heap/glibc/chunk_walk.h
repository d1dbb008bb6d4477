#pragma once

#include "engine/heap/glibc/fast_bins.h"
#include "engine/heap/glibc/thread_caches.h"
#include "engine/heap/kind_namer.h"

namespace fragscope::glibc {

/// Follows the chain of chunk headers through one piece after another, and appends what it finds to a table.
class ChunkWalk {
public:
    /// `total` is the size of all the pieces with chunks, for reporting progress.
    ChunkWalk(const HeapTarget& target, Heap& heap, BlockTable& blocks, ThreadCaches& caches, ReadBudget& budget,
              Bytes total);

    // Call these in address order.
    void addChunks(const Piece& piece, const ArenaState& arena, FastBins& fastBins);
    void addDirectChunk(const Piece& piece);

private:
    /// What the walk has learned of one small size of chunk.
    struct SizeFacts {
        /// BlockTable::rare until a chunk of the size has been seen.
        BlockTable::ShapeId shape = BlockTable::rare;
        bool mayBeACache = false;
        /// The last name that a chunk of this size had, and its shape with that name.
        KindId name = 0;
        BlockTable::ShapeId namedShape = BlockTable::rare;
    };

    static constexpr Bytes smallSizeLimit = 8 * kibibyte;

    // Each of these adds what starts at `chunk`, and returns where the walk goes on.
    template <typename Word>
    Address addPlainChunks(Address chunk);
    Address addAnyChunk(Address chunk);
    Address addClosingMarks(Address chunk);
    Address addUnread(Address chunk, Address brokenAt);

    KindId learnSize(Bytes size);
    void addLiveChunk(Address chunk, Bytes size);
    BlockTable::ShapeId shapeWithName(SizeFacts& facts, Bytes size, const char* contents);
    std::optional<ChunkHead> headAt(Address chunk);
    bool isPossible(Address chunk, const ChunkHead& head) const;
    bool isTop(Address chunk, const ChunkHead& head) const;
    bool isNearTheEnd(Address chunk) const;
    bool startsAChain(Address chunk);
    Address nextChain(Address from);

    const HeapTarget& target_;
    Bytes word_;
    Bytes total_;
    Bytes walked_ = 0;
    Heap& heap_;
    BlockTable& blocks_;
    ThreadCaches& caches_;
    ReadBudget& budget_;
    KindNamer namer_;
    MemoryWindow window_;
    /// Indexed by the size in units of 8 bytes.
    std::array<SizeFacts, smallSizeLimit / 8> sizes_{};
    /// Room for all the chunks of one window.
    std::vector<FastBins::Suspect> suspects_ = std::vector<FastBins::Suspect>(MemoryWindow::largest / 16 + 1);
    // These are for the current piece.
    Range piece_;
    const ArenaState* arena_ = nullptr;
    FastBins* fastBins_ = nullptr;
    /// The bits that no size in this piece can have.
    Bytes wrongBits_ = 0;
};

} // namespace fragscope::glibc

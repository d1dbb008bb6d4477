#pragma once

#include "engine/base/compiler.h"
#include "engine/base/enum_names.h"
#include "engine/base/range.h"

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace fragscope {

/// An index into Heap::kinds.
using KindId = std::uint16_t;

/// The first four states count as in use.
enum class BlockState : std::uint8_t {
    Live,
    /// Live, but nothing points to it.
    Leaked,
    /// The allocator's own headers and padding.
    Overhead,
    /// In use, and not divided into blocks: the filled part of a Java heap, or what a program took with sbrk.
    Undivided,
    Free,
    /// Free, but in a thread's cache, where it neither merges with its neighbours nor goes back to the system.
    Cached,
    Unread,
    /// The addresses between two heaps.
    Outside
};

template <>
inline constexpr std::array<const char*, 8> enumNames<BlockState>{"in use", "leaked", "overhead", "undivided",
                                                                  "free",   "cached", "unread",   "outside"};

/// Whether the block is one that the program allocated and has not freed.
constexpr bool isLive(BlockState state) {
    return state <= BlockState::Leaked;
}

constexpr bool countsAsInUse(BlockState state) {
    return state <= BlockState::Undivided;
}

struct Block {
    /// It includes the allocator's header.
    Range range;
    /// Meaningful only for a live block.
    KindId kind = 0;
    BlockState state = BlockState::Outside;

    friend bool operator==(const Block&, const Block&) = default;
};

/// Every block and hole of a process's heaps, in address order and with no gaps from address 0 on. A block usually
/// takes two bytes: its state, and the number of its shape, which is a size and a kind.
class BlockTable {
public:
    using ShapeId = std::uint16_t;
    /// The shape of a block that has its own entry, because it is large or all the shapes are taken.
    static constexpr ShapeId rare = 0;

    /// A position in the table. Past the last block, it shows an empty Outside block. Appending invalidates it.
    class Cursor {
    public:
        const Block& operator*() const { return block_; }
        const Block* operator->() const { return &block_; }
        std::size_t index() const { return index_; }
        bool atEnd() const { return index_ == table_->codes_.size(); }
        void next() {
            ++index_;
            load(block_.range.end);
        }
        /// Moves forwards to the block that holds `address`.
        void seek(Address address);

    private:
        friend class BlockTable;
        Cursor(const BlockTable& table, std::size_t checkpoint);
        void load(Address start);

        const BlockTable* table_;
        std::size_t index_ = 0;
        std::size_t nextRare_ = 0;
        Block block_;
    };

    /// Takes addresses and no memory, so a generous estimate costs nothing.
    void reserve(std::size_t blocks);
    ShapeId shapeFor(Bytes size, KindId kind);
    void append(Bytes size, BlockState state, KindId kind = 0);
    /// Faster than append(). `shape` must be of this size, and not `rare`.
    FRAGSCOPE_ALWAYS_INLINE void appendShaped(ShapeId shape, Bytes size, BlockState state) {
        if (codes_.size() % blocksPerCheckpoint == 0) [[unlikely]] {
            checkpoints_.push_back({end_, rares_.size()});
        }
        codes_.push_back(codeOf(shape, state));
        end_ += size;
    }
    /// Fills the addresses from end() up to `address`, if there are any.
    void extendTo(Address address, BlockState state);
    void setState(std::size_t index, BlockState state) { codes_[index] = codeOf(codes_[index] & shapeMask, state); }
    BlockState stateAt(std::size_t index) const { return static_cast<BlockState>(codes_[index] >> shapeBits); }

    Address end() const { return end_; }
    std::size_t size() const { return codes_.size(); }
    Cursor begin() const { return {*this, 0}; }
    /// The block that holds `address`, or else the end.
    Cursor at(Address address) const;
    Cursor atIndex(std::size_t index) const;
    /// The whole run of Free blocks that holds `address`, or an empty range.
    Range holeAt(Address address) const;

private:
    struct Shape {
        Bytes size : 48 = 0;
        Bytes kind : 16 = 0;
    };
    struct Rare {
        Bytes size = 0;
        KindId kind = 0;
    };
    /// Where a search starts: at every blocksPerCheckpoint-th block.
    struct Checkpoint {
        Address start = 0;
        std::size_t nextRare = 0;
    };

    static constexpr int shapeBits = 13;
    static constexpr unsigned shapeMask = (1U << shapeBits) - 1;
    static constexpr std::size_t blocksPerCheckpoint = 64;

    static std::uint16_t codeOf(unsigned shape, BlockState state) {
        return static_cast<std::uint16_t>(shape | indexOf(state) << shapeBits);
    }
    std::size_t checkpointBefore(Address address) const;

    std::vector<std::uint16_t> codes_;
    std::vector<Shape> shapes_{Shape{}};
    std::unordered_map<std::uint64_t, ShapeId> shapeIds_;
    std::vector<Rare> rares_;
    std::vector<Checkpoint> checkpoints_;
    Address end_ = 0;
};

FRAGSCOPE_ALWAYS_INLINE inline void BlockTable::Cursor::load(Address start) {
    if (atEnd()) [[unlikely]] {
        block_ = {{start, start}};
        return;
    }
    const unsigned code = table_->codes_[index_];
    const auto state = static_cast<BlockState>(code >> shapeBits);
    if ((code & shapeMask) == rare) [[unlikely]] {
        const Rare& own = table_->rares_[nextRare_++];
        block_ = {{start, start + own.size}, own.kind, state};
    } else {
        const Shape shape = table_->shapes_[code & shapeMask];
        block_ = {{start, start + shape.size}, static_cast<KindId>(shape.kind), state};
    }
}

} // namespace fragscope

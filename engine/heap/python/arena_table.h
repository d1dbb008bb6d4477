#pragma once

#include "engine/heap/heap_target.h"

namespace fragscope::python {

/// The start of a pool, as a 64-bit CPython lays it out.
struct PoolHeader {
    std::uint32_t blocksInUse = 0;
    std::uint32_t padding = 0;
    Address firstFree = 0;
    std::array<Address, 2> neighbours{};
    std::uint32_t arenaIndex = 0;
    std::uint32_t sizeIndex = 0;
    /// The blocks from this offset on were never handed out, and are in no list.
    std::uint32_t firstUntouched = 0;
    std::uint32_t lastBlockOffset = 0;

    Bytes blockSize() const { return 16 * (Bytes{sizeIndex} + 1); }
    bool fits(Bytes poolSize) const { return sizeIndex < 32 && lastBlockOffset + blockSize() == poolSize; }
};

struct PoolArena {
    Range range;
    /// The pools that have ever been used.
    Range pools;

    friend auto operator<=>(const PoolArena&, const PoolArena&) = default;
};

struct ArenaTable {
    Address start = 0;
    Bytes poolSize = 0;
    /// In address order.
    std::vector<PoolArena> arenas;
    /// False if some of the table is swapped out or not in the dump.
    bool isWhole = true;
};

/// The main interpreter's table. It is not exported, so each pointer in the module's data is tried.
std::optional<ArenaTable> findArenaTable(const HeapTarget& target, const Module& module);

} // namespace fragscope::python

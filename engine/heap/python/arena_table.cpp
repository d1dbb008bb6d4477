#include "engine/heap/python/arena_table.h"

#include "engine/heap/word_search.h"

#include <bit>
#include <unordered_set>
#include <utility>

namespace fragscope::python {
namespace {

struct ArenaRecord {
    /// Zero if the record is unused. Then only `next` has a value.
    Address address = 0;
    Address endOfUsedPools = 0;
    std::uint32_t freePoolCount = 0;
    std::uint32_t poolCount = 0;
    Address firstFreePool = 0;
    Address next = 0;
    Address previous = 0;
};

/// The table starts with this many records, and doubles.
constexpr std::size_t fewestRecords = 16;
constexpr std::size_t mostRecords = std::size_t{1} << 21;

std::optional<PoolArena> arenaOf(const HeapTarget& target, const ArenaRecord& record, Bytes poolSize) {
    if (record.poolCount < 63 || record.poolCount > 128 || record.freePoolCount > record.poolCount ||
        record.address % heapPageSize != 0 || record.endOfUsedPools % poolSize != 0) {
        return std::nullopt;
    }
    // An arena that is not aligned to a pool loses one.
    const PoolArena arena{{record.address, record.address + std::bit_ceil(record.poolCount) * poolSize},
                          {alignUp(record.address, poolSize), record.endOfUsedPools}};
    return arena.range.contains(arena.pools) && !arena.pools.empty() && target.owns(arena.range) ? std::optional(arena)
                                                                                                 : std::nullopt;
}

/// Other pointers lead into the middle of the table, so the first pool must say that its arena is the first.
std::optional<Bytes> poolSizeOfTableAt(const HeapTarget& target, Address table) {
    const auto record = recordAt<ArenaRecord>(target.memory, table);
    for (const Bytes poolSize : {4 * kibibyte, 16 * kibibyte}) {
        const auto arena = record ? arenaOf(target, *record, poolSize) : std::nullopt;
        const auto pool = arena ? recordAt<PoolHeader>(target.memory, arena->pools.start) : std::nullopt;
        if (pool && pool->fits(poolSize) && pool->arenaIndex == 0) {
            return poolSize;
        }
    }
    return std::nullopt;
}

/// Before 3.12 the table's length is not beside it. The table ends where most of a doubling are no records.
ArenaTable readTable(const HeapTarget& target, Address start, Bytes poolSize) {
    ArenaTable table{start, poolSize};
    for (std::size_t first = 0, last = fewestRecords; last <= mostRecords; first = std::exchange(last, 2 * last)) {
        const Range part{start + first * sizeof(ArenaRecord), start + last * sizeof(ArenaRecord)};
        std::vector<char> bytes(part.size());
        target.copy(part.start, bytes);
        std::vector<PoolArena> arenas;
        std::size_t unused = 0;
        for (Bytes at = 0; at < bytes.size(); at += sizeof(ArenaRecord)) {
            const auto record = recordIn<ArenaRecord>(&bytes[at]);
            const Bytes toNext = record.next - start;
            if (record.address == 0 && toNext % sizeof(ArenaRecord) == 0 &&
                toNext / sizeof(ArenaRecord) < mostRecords) {
                ++unused;
            } else if (const auto arena = arenaOf(target, record, poolSize)) {
                arenas.push_back(*arena);
            }
        }
        const bool isTable = first == 0 || 2 * (arenas.size() + unused) > last - first;
        table.isWhole = table.isWhole && !target.isMissing(isTable ? part : Range{part.start, part.start + 1});
        if (!isTable) {
            break;
        }
        table.arenas.insert(table.arenas.end(), arenas.begin(), arenas.end());
    }
    std::ranges::sort(table.arenas);
    return table;
}

} // namespace

std::optional<ArenaTable> findArenaTable(const HeapTarget& target, const Module& module) {
    MemoryWindow window(target.memory);
    std::unordered_set<Address> tried;
    std::optional<ArenaTable> found;
    const auto tryPointers = [&](Address, std::span<const std::uint64_t> words) {
        for (const Address table : words) {
            if (table == 0 || table % 16 != 0 || module.range.contains(table) || !target.owns({table, table + 1}) ||
                !tried.insert(table).second) {
                continue;
            }
            if (const auto poolSize = poolSizeOfTableAt(target, table)) {
                found = readTable(target, table, *poolSize);
                return false;
            }
        }
        return true;
    };
    for (const Range data : target.dataOf(module)) {
        if (!found) {
            searchWords(target, window, data, tryPointers);
        }
    }
    return found;
}

} // namespace fragscope::python

#include "engine/heap/jemalloc/extents.h"

#include "engine/heap/word_search.h"

#include <set>
#include <utility>

namespace fragscope::jemalloc {
namespace {

/// A leaf has one entry for each page of a gibibyte.
constexpr Bytes leafSize = gibibyte / heapPageSize * 8;
constexpr Bytes cacheLine = 64;
constexpr int classShift = 48;
/// A leaf may start with the last pages of a slab that begins in the leaf before.
constexpr int mostEntriesTried = 16;

struct ExtentRecord {
    std::uint64_t flags = 0;
    Address address = 0;
    Bytes size = 0;
    std::array<Address, 5> links{};
    std::array<std::uint64_t, 8> freeBits{};

    Range range() const {
        const Address start = alignDown(address, heapPageSize);
        return {start, start + alignDown(size, heapPageSize)};
    }
};

struct LeafEntry {
    std::uint64_t bits = 0;
    /// From the start of the leaf's gibibyte to the entry's page.
    Bytes offset = 0;

    Address record() const { return alignDown(bits % (Address{1} << classShift), cacheLine); }
    bool starts(const ExtentRecord& extent) const { return extent.range().start % gibibyte == offset; }
};

/// Calls `visit` with the first entry for each record, while it returns true.
template <typename Visitor>
void visitEntries(const HeapTarget& target, MemoryWindow& window, Address leaf, const Visitor& visit) {
    Address previous = 0;
    searchWords(target, window, {leaf, leaf + leafSize}, [&](Address start, std::span<const std::uint64_t> words) {
        for (std::size_t i = 0; i < words.size(); ++i) {
            const LeafEntry entry{words[i], ((start - leaf) / 8 + i) * heapPageSize};
            if (entry.record() != 0 && std::exchange(previous, entry.record()) != entry.record() && !visit(entry)) {
                return false;
            }
        }
        return true;
    });
}

bool isLeaf(const HeapTarget& target, MemoryWindow& window, Address leaf) {
    bool isOne = false;
    int left = mostEntriesTried;
    visitEntries(target, window, leaf, [&](const LeafEntry& entry) {
        const auto record = recordAt<ExtentRecord>(target.memory, entry.record());
        if (!record || !target.owns(record->range())) {
            return false;
        }
        isOne = entry.starts(*record);
        return !isOne && --left > 0;
    });
    return isOne;
}

/// The root is mostly zeros, which sets its pointers apart from a module's others.
std::set<Address> possibleLeaves(const HeapTarget& target, MemoryWindow& window, const Module& module) {
    std::set<Address> leaves;
    for (const Range data : target.dataOf(module)) {
        searchWords(target, window, data, [&](Address, std::span<const std::uint64_t> words) {
            if (2 * static_cast<std::size_t>(std::ranges::count(words, 0U)) >= words.size()) {
                std::ranges::copy_if(words, std::inserter(leaves, leaves.end()), [&](Address leaf) {
                    return leaf != 0 && leaf % cacheLine == 0 && !module.range.contains(leaf) &&
                           target.owns({leaf, leaf + leafSize});
                });
            }
            return true;
        });
    }
    return leaves;
}

} // namespace

ExtentMap readExtents(const HeapTarget& target, const Module& module) {
    MemoryWindow window(target.memory);
    ExtentMap map{.isWhole =
                      std::ranges::none_of(target.dataOf(module), [&](Range data) { return target.isMissing(data); })};
    std::vector<LeafEntry> entries;
    for (const Address leaf : possibleLeaves(target, window, module)) {
        map.isWhole = map.isWhole && !target.isMissing({leaf, leaf + leafSize});
        if (isLeaf(target, window, leaf)) {
            visitEntries(target, window, leaf, [&](const LeafEntry& entry) {
                entries.push_back(entry);
                return true;
            });
        }
    }
    // In the order of the records, so that neighbours are copied out of the target together.
    std::ranges::sort(entries, {}, &LeafEntry::record);
    map.extents.reserve(entries.size());
    for (const LeafEntry& entry : entries) {
        const Range place{entry.record(), entry.record() + sizeof(ExtentRecord)};
        if (!window.show(place, place.start + MemoryWindow::largest)) {
            map.isWhole = map.isWhole && !target.isMissing(place);
        } else if (const auto record = recordIn<ExtentRecord>(window.bytesAt(place.start)); entry.starts(record)) {
            map.extents.push_back({record.range(), record.flags,
                                   static_cast<std::uint16_t>(record.address % heapPageSize),
                                   static_cast<std::uint16_t>(entry.bits >> classShift), record.freeBits});
        }
    }
    std::erase_if(map.extents, [&](const Extent& extent) { return !target.owns(extent.range); });
    std::ranges::sort(map.extents, {}, &Extent::range);
    return map;
}

} // namespace fragscope::jemalloc

#include "engine/heap/jemalloc/extents.h"

#include "engine/heap/word_search.h"

#include <set>
#include <utility>

namespace fragscope::jemalloc {
namespace {

constexpr Bytes cacheLine = 64;
/// A leaf may start with the last pages of a slab that begins in the leaf before.
constexpr int mostEntriesTried = 16;

/// The map is a radix tree. Its shape follows the width of addresses on the machine that built jemalloc.
struct TreeShape {
    /// The addresses that a leaf has entries for, one for each page.
    Bytes leafSpan = 0;
    /// An entry is a pointer to a record. The size class is in its spare bits, or else in a second word.
    std::size_t entryWords = 0;
    int classShift = 0;
    /// The size of the nodes between the root and the leaves, or 0 if there are none.
    Bytes middleSize = 0;

    Bytes leafSize() const { return leafSpan / heapPageSize * entryWords * 8; }
};

constexpr TreeShape for48Bits{gibibyte, 1, 48, 0};
constexpr TreeShape for57Bits{128 * mebibyte, 2, 5, 256 * kibibyte};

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
    Address record = 0;
    /// From the start of the leaf's span to the entry's page.
    std::uint32_t offset = 0;
    std::uint16_t sizeClass = 0;

    bool starts(const ExtentRecord& extent, const TreeShape& shape) const {
        return extent.range().start % shape.leafSpan == offset;
    }
};

/// Calls `visit` with the first entry for each record, while it returns true.
template <typename Visitor>
void visitEntries(const HeapTarget& target, MemoryWindow& window, const TreeShape& shape, Address leaf,
                  const Visitor& visit) {
    constexpr Address endOfAddresses = Address{1} << 48;
    Address previous = 0;
    const Range entries{leaf, leaf + shape.leafSize()};
    searchWords(target, window, entries, [&](Address start, std::span<const std::uint64_t> words) {
        for (std::size_t i = 0; i + shape.entryWords <= words.size(); i += shape.entryWords) {
            const Address record = alignDown(words[i] % endOfAddresses, cacheLine);
            if (record == 0 || std::exchange(previous, record) == record) {
                continue;
            }
            const Bytes page = ((start - leaf) / 8 + i) / shape.entryWords;
            const auto sizeClass = static_cast<std::uint16_t>(words[i + shape.entryWords - 1] >> shape.classShift);
            if (!visit(LeafEntry{record, static_cast<std::uint32_t>(page * heapPageSize), sizeClass})) {
                return false;
            }
        }
        return true;
    });
}

bool isLeaf(const HeapTarget& target, MemoryWindow& window, const TreeShape& shape, Address leaf) {
    bool isOne = false;
    int left = mostEntriesTried;
    visitEntries(target, window, shape, leaf, [&](const LeafEntry& entry) {
        const auto record = recordAt<ExtentRecord>(target.memory, entry.record);
        if (!record || !target.owns(record->range())) {
            return false;
        }
        isOne = entry.starts(*record, shape);
        return !isOne && --left > 0;
    });
    return isOne;
}

bool mayBeNode(const HeapTarget& target, Address node, Bytes size) {
    return node != 0 && node % cacheLine == 0 && target.owns({node, node + size});
}

/// The root is mostly zeros, which sets its pointers apart from a module's others.
std::set<Address> possibleChildrenOfRoot(const HeapTarget& target, MemoryWindow& window, const Module& module,
                                         Bytes size) {
    std::set<Address> children;
    for (const Range data : target.dataOf(module)) {
        searchWords(target, window, data, [&](Address, std::span<const std::uint64_t> words) {
            if (2 * static_cast<std::size_t>(std::ranges::count(words, 0U)) >= words.size()) {
                std::ranges::copy_if(words, std::inserter(children, children.end()), [&](Address child) {
                    return !module.range.contains(child) && mayBeNode(target, child, size);
                });
            }
            return true;
        });
    }
    return children;
}

/// A middle node holds nothing but pointers to leaves, so any other word rules it out.
std::vector<Address> possibleLeavesIn(const HeapTarget& target, MemoryWindow& window, const TreeShape& shape,
                                      Range middle) {
    const auto isEntry = [&](Address word) { return word == 0 || mayBeNode(target, word, shape.leafSize()); };
    // Most fail at once, and are not worth a whole window.
    if (const auto first = recordAt<std::array<Address, 8>>(target.memory, middle.start);
        first && !std::ranges::all_of(*first, isEntry)) {
        return {};
    }
    std::vector<Address> leaves;
    searchWords(target, window, middle, [&](Address, std::span<const std::uint64_t> words) {
        if (!std::ranges::all_of(words, isEntry)) {
            leaves.clear();
            return false;
        }
        std::ranges::remove_copy(words, std::back_inserter(leaves), 0U);
        return true;
    });
    return leaves;
}

ExtentMap readTree(const HeapTarget& target, const Module& module, const TreeShape& shape) {
    MemoryWindow window(target.memory);
    ExtentMap map{.isWhole =
                      std::ranges::none_of(target.dataOf(module), [&](Range data) { return target.isMissing(data); })};
    std::set<Address> leaves;
    if (shape.middleSize == 0) {
        leaves = possibleChildrenOfRoot(target, window, module, shape.leafSize());
    } else {
        for (const Address node : possibleChildrenOfRoot(target, window, module, shape.middleSize)) {
            const Range middle{node, node + shape.middleSize};
            map.isWhole = map.isWhole && !target.isMissing(middle);
            std::ranges::copy(possibleLeavesIn(target, window, shape, middle), std::inserter(leaves, leaves.end()));
        }
    }
    std::vector<LeafEntry> entries;
    for (const Address leaf : leaves) {
        map.isWhole = map.isWhole && !target.isMissing({leaf, leaf + shape.leafSize()});
        if (isLeaf(target, window, shape, leaf)) {
            visitEntries(target, window, shape, leaf, [&](const LeafEntry& entry) {
                entries.push_back(entry);
                return true;
            });
        }
    }
    // In the order of the records, so that neighbours are copied out of the target together.
    std::ranges::sort(entries, {}, &LeafEntry::record);
    map.extents.reserve(entries.size());
    for (const LeafEntry& entry : entries) {
        const Range place{entry.record, entry.record + sizeof(ExtentRecord)};
        if (!window.show(place, place.start + MemoryWindow::largest)) {
            map.isWhole = map.isWhole && !target.isMissing(place);
        } else if (const auto record = recordIn<ExtentRecord>(window.bytesAt(place.start));
                   entry.starts(record, shape)) {
            map.extents.push_back({record.range(), record.flags,
                                   static_cast<std::uint16_t>(record.address % heapPageSize), entry.sizeClass,
                                   record.freeBits});
        }
    }
    std::erase_if(map.extents, [&](const Extent& extent) { return !target.owns(extent.range); });
    std::ranges::sort(map.extents, {}, &Extent::range);
    return map;
}

} // namespace

ExtentMap readExtents(const HeapTarget& target, const Module& module) {
    constexpr Bytes rootFor48Bits = 2 * mebibyte;
    if (RangeSet(target.dataOf(module)).size() >= rootFor48Bits) {
        if (ExtentMap map = readTree(target, module, for48Bits); !map.extents.empty() || !map.isWhole) {
            return map;
        }
    }
    return readTree(target, module, for57Bits);
}

} // namespace fragscope::jemalloc

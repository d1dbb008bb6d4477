#include "engine/heap/glibc/arenas.h"

#include <set>

namespace fragscope::glibc {
namespace {

constexpr std::size_t mostArenas = 16'384;
constexpr Bytes flagsOffset = 4;
constexpr std::uint32_t notContiguous = 2;

class ArenaReader {
public:
    ArenaReader(const HeapTarget& target, const MainArena& main)
        : target_(target), main_(main), word_(target.wordSize()) {}

    Arenas run() && {
        std::set<Address> seen;
        Address link = main_.start;
        for (Address start = main_.start; arenas_.states.empty() || start != main_.start;) {
            auto state = ArenaState::read(target_, start, main_.layout);
            const bool isFirst = arenas_.states.empty();
            if (!state || !seen.insert(start).second || seen.size() > mostArenas ||
                (!isFirst && target_.wordAt(alignDown(start, heapPageSize)) != start)) {
                giveUp(start, link);
                break;
            }
            isFirst ? addMainMemory(*state) : addHeaps(*state);
            link = start + main_.layout.next();
            start = state->next();
            arenas_.states.push_back(std::move(*state));
        }
        return std::move(arenas_);
    }

private:
    /// The word at `link` leads to `address`, where the structure that should be there is not.
    void giveUp(Address address, Address link) {
        arenas_.isComplete = false;
        if (!target_.isMissing(address)) {
            arenas_.breaks.push_back({link, BreakPlace::List});
        }
    }

    void addMainMemory(const ArenaState& arena) {
        if (arena.systemMemory() == 0 || !arena.isContiguous()) {
            return;
        }
        // The parameters are the safer source, since an overflow may have spoilt the size of the top chunk.
        Address start = main_.parameters ? main_.parameters->firstMemory : 0;
        if (!Range{start, start + arena.systemMemory()}.contains(arena.top())) {
            const Bytes topSize = readChunk(target_, arena.top()).value_or(ChunkHead()).size();
            start = arena.top() + topSize - arena.systemMemory();
        }
        if (!add({start, start + arena.systemMemory()}, start)) {
            giveUp(arena.top(), arena.start() + main_.layout.top);
        }
    }

    // A heap starts with its arena, the previous heap and its size. In the first heap, the arena itself comes next.
    void addHeaps(const ArenaState& arena) {
        const Address firstHeap = alignDown(arena.start(), heapPageSize);
        Address link = arena.start() + main_.layout.top;
        for (Address heap = heapHolding(arena.top(), arena); heap != firstHeap;) {
            if (!addHeap(heap, arena, heap + (arena.start() - firstHeap))) {
                giveUp(heap, link);
                break;
            }
            link = heap + word_;
            heap = target_.wordAt(link).value_or(0);
        }
        if (!addHeap(firstHeap, arena, arena.range().end)) {
            giveUp(firstHeap, firstHeap);
        }
    }

    bool addHeap(Address heap, const ArenaState& arena, Address headerEnd) {
        return target_.wordAt(heap) == arena.start() && heaps_.insert(heap).second &&
               add({heap, heap + target_.wordAt(heap + 2 * word_).value_or(0)}, headerEnd);
    }

    /// Heaps are aligned to their greatest size, which the tunable glibc.malloc.hugetlb changes.
    Address heapHolding(Address chunk, const ArenaState& arena) const {
        const Address usual = alignDown(chunk, usualHeapSize(target_));
        for (Bytes size = mebibyte; target_.wordAt(usual) != arena.start() && size <= 4 * gibibyte; size *= 2) {
            if (target_.wordAt(alignDown(chunk, size)) == arena.start()) {
                return alignDown(chunk, size);
            }
        }
        return usual;
    }

    /// A running process may have grown the heap since its regions were read, so the range is cut to what is mapped.
    bool add(Range range, Address headerEnd) {
        range.end = target_.endOfOwnMemory(range.start, range.end);
        if (!range.contains(headerEnd)) {
            return false;
        }
        const Address first = firstChunkFrom(target_, headerEnd).value_or(alignUp(headerEnd, 2 * word_));
        arenas_.pieces.push_back({range, arenas_.states.size(), std::min(first, range.end)});
        return true;
    }

    const HeapTarget& target_;
    const MainArena& main_;
    Bytes word_;
    Arenas arenas_;
    std::set<Address> heaps_;
};

} // namespace

std::optional<ArenaState> ArenaState::read(const HeapTarget& target, Address start, const ArenaLayout& layout) {
    std::string bytes = target.memory.readWhilePresent({start, start + layout.largestSize()});
    return bytes.size() == layout.largestSize() ? std::optional(ArenaState(start, layout, std::move(bytes)))
                                                : std::nullopt;
}

// Since 2.23, and in some backports, the count of attached threads comes before it. That count can be this large only
// in versions that are known to have it.
Bytes ArenaState::systemMemoryOffset() const {
    const bool isOld = layout_.top == 8 + 10 * layout_.word;
    const bool countsThreads = !isOld || wordAt(layout_.next() + 2 * layout_.word) < 8 * heapPageSize;
    return layout_.next() + (countsThreads ? 3 : 2) * layout_.word;
}

bool ArenaState::isContiguous() const {
    return (wordIn<std::uint32_t>(&bytes_[flagsOffset]) & notContiguous) == 0;
}

std::vector<Address> ArenaState::fastBins() const {
    std::vector<Address> heads;
    for (Bytes offset = ArenaLayout::afterFlags; offset < layout_.top; offset += layout_.word) {
        // Since 2.27 a flag comes first.
        if (wordAt(offset) >= heapPageSize) {
            heads.push_back(start_ + offset);
        }
    }
    return heads;
}

bool ArenaState::operator==(const ArenaState& other) const {
    return std::string_view(bytes_).substr(0, range().size()) ==
           std::string_view(other.bytes_).substr(0, range().size());
}

Arenas readArenas(const HeapTarget& target, const MainArena& main) {
    return ArenaReader(target, main).run();
}

// On 32-bit systems chunks are aligned to 8 or to 16 bytes, so the padding differs.
std::optional<Address> firstChunkFrom(const HeapTarget& target, Address address) {
    const Bytes step = 2 * target.wordSize();
    for (Address chunk = alignUp(address, step); chunk < address + 16; chunk += step) {
        if (readChunk(target, chunk).value_or(ChunkHead()).has(previousInUse)) {
            return chunk;
        }
    }
    return std::nullopt;
}

Bytes usualHeapSize(const HeapTarget& target) {
    return target.wordSize() == 8 ? 64 * mebibyte : mebibyte;
}

} // namespace fragscope::glibc

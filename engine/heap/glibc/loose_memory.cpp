#include "engine/heap/glibc/loose_memory.h"

#include "engine/model/limits.h"

namespace fragscope::glibc {
namespace {

RangeSet withoutPieces(const RangeSet& ranges, std::span<const Piece> pieces) {
    std::vector<Range> taken;
    std::ranges::transform(pieces, std::back_inserter(taken), &Piece::range);
    return ranges.without(RangeSet(std::move(taken)));
}

bool isAnonymousData(const Region& region) {
    return isOwnMemory(region) && isPrivateData(region);
}

/// A module's code and constants cannot be a block's. A block in a gap between its segments may have a guard page.
bool mayBeInABlock(const Region& region) {
    const bool isInaccessible = region.protection && !region.protection->accessible();
    return isOwnMemory(region) && (region.kind != Kind::Image || isPrivateData(region) || isInaccessible);
}

RangeSet unclaimed(const HeapTarget& target, std::span<const Piece> known,
                   bool (*isWanted)(const Region&) = mayBeInABlock) {
    std::vector<Range> ranges;
    for (const Region& region : target.capture.regions()) {
        if (isWanted(region)) {
            ranges.push_back(region.range);
        }
    }
    return withoutPieces(RangeSet(std::move(ranges)), known);
}

/// Tries `pieceAt` at the start of each readable page of `range`, and goes on after the end of what it finds.
template <typename Finder, typename Predicate>
void searchPages(const HeapTarget& target, Range range, const Finder& pieceAt, const Predicate& isDone) {
    Address page = 0;
    for (const Range readable : target.readable.within(range)) {
        const Range part = readable.intersection(range);
        page = std::max(page, alignUp(part.start, target.pageSize()));
        while (page < part.end && !isDone() && !target.progress.cancelled()) {
            page = alignUp(std::max(pieceAt(Range{page, range.end}), page + 1), target.pageSize());
        }
    }
}

/// The end of the piece of the main arena that starts with this chunk: after its top, or its closing marks.
std::optional<Address> endOfChain(const HeapTarget& target, MemoryWindow& window, Range room, Address top,
                                  std::size_t& stepsLeft) {
    const Bytes word = target.wordSize();
    for (Address chunk = room.start; stepsLeft > 0 && window.show({chunk, chunk + 2 * word}, room.end); --stepsLeft) {
        const ChunkHead head{0, wordIn(window.bytesAt(chunk + word), word)};
        if (head.size() < 2 * word || head.size() % (2 * word) != 0 || head.size() > room.end - chunk ||
            head.has(mappedDirectly | inThreadArena)) {
            break;
        }
        if (chunk == top) {
            return std::min(alignUp(chunk + head.size(), 16), room.end);
        }
        if (head.size() == 2 * word) {
            const bool isClosed = readChunk(target, chunk + 2 * word).value_or(ChunkHead()).size() == 2 * word;
            return isClosed ? std::optional(std::min(alignUp(chunk + 4 * word, target.pageSize()), room.end))
                            : std::nullopt;
        }
        chunk += head.size();
    }
    return std::nullopt;
}

/// In a chunk that is mapped directly, the first word gives the distance from the start of the mapping.
bool isDirect(const ChunkHead& head, Bytes distance) {
    return head.previousSize == distance && (head.sizeAndFlags & flagBits) == mappedDirectly && head.size() > 0;
}

/// memalign leaves the first header behind and writes another before the aligned address. realloc updates only that.
std::pair<Address, ChunkHead> realHeader(const HeapTarget& target, Range room, Address first, const ChunkHead& head) {
    const Bytes headerSize = 2 * target.wordSize();
    std::vector<Address> aligned;
    for (Bytes alignment = 32; alignment <= std::min(head.size(), room.size()); alignment *= 2) {
        // The space before the second header must be large enough to be a chunk.
        aligned.insert(aligned.end(),
                       {alignUp(first + headerSize + 1, alignment), alignUp(first + 3 * headerSize, alignment)});
    }
    // realloc may have moved the mapping, and so undone a large alignment. The pages between the headers are untouched.
    if (const auto runs = target.readable.within({first, first + head.size()}); runs.size() > 1) {
        aligned.push_back(runs[1].start + target.pageSize());
    }
    aligned.erase(std::ranges::unique(aligned).begin(), aligned.end());
    for (const Address address : aligned) {
        const Address chunk = address - headerSize;
        if (const auto other = readChunk(target, chunk); other && isDirect(*other, chunk - room.start)) {
            return {chunk, *other};
        }
    }
    return {first, head};
}

/// The chunk that fills a mapping of its own at the start of `room`.
std::optional<Piece> directChunkAt(const HeapTarget& target, Range room) {
    const Bytes word = target.wordSize();
    std::array<char, 16> bytes{};
    if (target.memory.readWhilePresent(room.start, bytes) < bytes.size()) {
        return std::nullopt;
    }
    for (Bytes padding = 0; padding < bytes.size(); padding += 2 * word) {
        const ChunkHead first{wordIn(&bytes[padding], word), wordIn(&bytes[padding + word], word)};
        if (!isDirect(first, padding) || first.size() < heapPageSize / 2) {
            continue;
        }
        const auto [chunk, head] = realHeader(target, room, room.start + padding, first);
        // Since 2.43 the size leaves out the two words of a header.
        const Address end = alignUp(chunk + head.size(), target.pageSize());
        if (const Bytes rest = end - chunk - head.size();
            head.size() <= room.size() && end <= room.end && (rest == 0 || rest == 2 * word)) {
            return Piece{{room.start, end}, 0, chunk, Piece::Content::OneDirectChunk};
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<Piece> findMainPieces(const HeapTarget& target, std::span<const Piece> known, const ArenaState& arena,
                                  Address firstMemory) {
    std::vector<Piece> pieces;
    Bytes found = 0;
    MemoryWindow window(target.memory);
    // No chunk is smaller than 16 bytes, so only data that imitates chains can use up these steps.
    std::size_t stepsLeft = target.readable.size() / 8;
    const auto pieceAt = [&](Range room) -> Address {
        const auto first = firstChunkFrom(target, room.start);
        const auto end = first ? endOfChain(target, window, {*first, room.end}, arena.top(), stepsLeft) : std::nullopt;
        if (!first || !end) {
            return 0;
        }
        found += pieces.emplace_back(Piece{{room.start, *end}, 0, *first}).range.size();
        return *end;
    };
    // In a static program, the first piece does not start at a page.
    if (firstMemory != 0) {
        pieceAt({firstMemory, target.endOfOwnMemory(firstMemory, highestCeiling)});
    }
    const RangeSet rest = withoutPieces(unclaimed(target, known), pieces);
    for (const Range range : rest.ranges()) {
        searchPages(target, range, pieceAt, [&] { return found >= arena.systemMemory(); });
    }
    return pieces;
}

std::vector<Piece> findUnreachedHeaps(const HeapTarget& target, std::span<const Piece> known) {
    const Bytes size = usualHeapSize(target);
    std::vector<Piece> pieces;
    const RangeSet rest = unclaimed(target, known, isAnonymousData);
    for (const Range range : rest.ranges()) {
        const Region& above = target.capture.regionHolding(range.end);
        const bool hasReservedTail = above.state == State::Reserved && above.range.end == alignUp(range.end, size);
        // Other memory, such as a stack, may lie just below the heap.
        const auto regions = overlapping<Region>(target.capture.regions(), range, &Region::range);
        const auto first = std::ranges::find_if(
            regions, [&](const Region& region) { return std::max(region.range.start, range.start) % size == 0; });
        if (first != regions.end() && (hasReservedTail || range.end % size == 0)) {
            const Address start = std::max(first->range.start, range.start);
            pieces.push_back({{start, range.end}, 0, start, Piece::Content::Unreadable});
        }
    }
    return pieces;
}

std::vector<Piece> findDirectChunks(const HeapTarget& target, std::span<const Piece> known,
                                    const std::optional<Parameters>& parameters) {
    std::vector<Piece> pieces;
    Bytes left = parameters ? parameters->directBytes : unlimited;
    const auto pieceAt = [&](Range room) -> Address {
        const auto piece = directChunkAt(target, room);
        if (!piece || piece->range.size() > left) {
            return 0;
        }
        left -= pieces.emplace_back(*piece).range.size();
        return piece->range.end;
    };
    // The kernel merges these mappings with their neighbours. Most still start a region or follow one another.
    const RangeSet all = unclaimed(target, known);
    for (const Region& region : target.capture.regions()) {
        Address start = pieces.empty() ? region.range.start : std::max(region.range.start, pieces.back().range.end);
        for (const Range room : all.within({start, region.range.end})) {
            for (start = std::max(start, room.start); start != 0 && start < room.end && left > 0;) {
                start = pieceAt({start, room.end});
            }
        }
    }
    // The largest ranges come last, since they are most likely another allocator's.
    const RangeSet rest = withoutPieces(all, pieces);
    std::vector<Range> ranges(rest.ranges().begin(), rest.ranges().end());
    std::ranges::stable_sort(ranges, {}, &Range::size);
    for (const Range range : ranges) {
        searchPages(target, range, pieceAt, [&] { return left == 0; });
    }
    return pieces;
}

} // namespace fragscope::glibc

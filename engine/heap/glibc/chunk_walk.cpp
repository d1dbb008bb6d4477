#include "engine/heap/glibc/chunk_walk.h"

namespace fragscope::glibc {
namespace {

/// After a break, the walk goes on where this many headers in a row make sense.
constexpr int headersInAChain = 4;
constexpr std::size_t mostBreaks = 1000;
/// More than a thread cache holds.
constexpr Bytes mostContentsSeen = 800;

} // namespace

ChunkWalk::ChunkWalk(const HeapTarget& target, Heap& heap, BlockTable& blocks, ThreadCaches& caches, ReadBudget& budget,
                     Bytes total)
    : target_(target), word_(target.wordSize()), total_(total), heap_(heap), blocks_(blocks), caches_(caches),
      budget_(budget), namer_(target, heap.kinds), window_(target.memory) {}

void ChunkWalk::addChunks(const Piece& piece, const ArenaState& arena, FastBins& fastBins) {
    piece_ = piece.range;
    arena_ = &arena;
    fastBins_ = &fastBins;
    wrongBits_ = mappedDirectly | (piece.arena == 0 ? inThreadArena : 0) | ((2 * word_ - 1) & ~flagBits);
    fastBins.startPiece(piece_, blocks_.size());

    blocks_.extendTo(piece.firstChunk, BlockState::Overhead);
    for (Address chunk = piece.firstChunk; chunk < piece_.end && !target_.progress.cancelled();) {
        if (window_.show({chunk, chunk + 2 * word_}, piece_.end)) {
            chunk = word_ == 8 ? addPlainChunks<std::uint64_t>(chunk) : addPlainChunks<std::uint32_t>(chunk);
        }
        chunk = addAnyChunk(chunk);
        target_.progress.report(walked_ + (chunk - piece_.start), total_);
    }
    walked_ += piece_.size();
}

// Nearly all the time goes here. It takes the small chunks that lie wholly in the window, and stops at any other.
template <typename Word>
Address ChunkWalk::addPlainChunks(Address chunk) {
    constexpr Bytes word = sizeof(Word);
    const Address limit = std::min(window_.range().end, piece_.end - std::min(piece_.size(), 8 * word));
    const Bytes wrongBits = wrongBits_ | ~(smallSizeLimit - 1);
    const FastBins::Sieve sieve = fastBins_->sieve();
    FastBins::Suspect* suspect = suspects_.data();
    const char* bytes = window_.bytesAt(chunk);
    for (auto header = Bytes{wordIn<Word>(bytes + word)}; (header & wrongBits) == 0;) {
        const Bytes size = header & ~flagBits;
        SizeFacts& facts = sizes_[size / 8];
        if (facts.shape == BlockTable::rare || chunk + size + 2 * word > limit) [[unlikely]] {
            break;
        }
        header = wordIn<Word>(bytes + size + word);
        // No branch depends on the state, which no processor could predict in a fragmented heap.
        const Bytes isFree = ~header & previousInUse;
        if (isFree * (wordIn<Word>(bytes + size) ^ size) != 0) [[unlikely]] {
            break;
        }
        const char* const contents = bytes + 2 * word;
        BlockTable::ShapeId shape = facts.shape;
        if (namer_.mayHaveName<Word>(contents)) {
            shape = shapeWithName(facts, size, contents);
            if (shape == BlockTable::rare) [[unlikely]] {
                break;
            }
        }
        if (facts.mayBeACache && isFree == 0) [[unlikely]] {
            caches_.consider(chunk, size, std::string_view(contents, size - word));
        }
        const Bytes isSuspect = sieve.test(chunk, size, wordIn<Word>(contents), word, *suspect) & ~isFree;
        suspect += isSuspect;
        static_assert(indexOf(BlockState::Live) == 0);
        blocks_.appendShaped(
            shape, size,
            static_cast<BlockState>(isFree * indexOf(BlockState::Free) + isSuspect * indexOf(BlockState::Cached)));
        chunk += size;
        bytes += size;
    }
    fastBins_->note({suspects_.data(), suspect});
    return chunk;
}

BlockTable::ShapeId ChunkWalk::shapeWithName(SizeFacts& facts, Bytes size, const char* contents) {
    const std::optional<KindId> name = namer_.nameFor(contents);
    if (!name) {
        return facts.shape;
    }
    if (facts.namedShape == BlockTable::rare || facts.name != name) {
        facts.name = *name;
        facts.namedShape = blocks_.shapeFor(size, *name);
    }
    return facts.namedShape;
}

Address ChunkWalk::addAnyChunk(Address chunk) {
    const auto head = headAt(chunk);
    if (head && isTop(chunk, *head)) {
        blocks_.extendTo(piece_.end, BlockState::Free);
        return piece_.end;
    }
    if (isNearTheEnd(chunk) && (!head || head->size() < 4 * word_ || !isPossible(chunk, *head))) {
        blocks_.extendTo(piece_.end, BlockState::Overhead);
        return piece_.end;
    }
    if (head && head->size() == 2 * word_ && (head->sizeAndFlags & wrongBits_) == 0) {
        return addClosingMarks(chunk);
    }
    if (!head || !isPossible(chunk, *head)) {
        return addUnread(chunk, chunk);
    }

    // Only the next header tells whether this chunk is in use.
    const Address next = chunk + head->size();
    const auto after = headAt(next);
    if (!after) {
        return addUnread(chunk, next);
    }
    if (after->has(previousInUse) && after->size() == 0 && isNearTheEnd(next) && !head->has(inThreadArena)) {
        // What was left of a thread arena's top when the arena moved on to another heap.
        blocks_.extendTo(next, BlockState::Overhead);
    } else if (!after->has(previousInUse) && after->previousSize == head->size()) {
        blocks_.append(head->size(), BlockState::Free, learnSize(head->size()));
    } else if (after->has(previousInUse) || !isPossible(next, *after)) {
        addLiveChunk(chunk, head->size());
    } else {
        return addUnread(chunk, next);
    }
    return next;
}

/// From now on addPlainChunks() takes chunks of this size, if it is small. Returns the kind of the size.
KindId ChunkWalk::learnSize(Bytes size) {
    const KindId kind = namer_.ofSize(size);
    if (size < smallSizeLimit) {
        sizes_[size / 8].shape = blocks_.shapeFor(size, kind);
        sizes_[size / 8].mayBeACache = caches_.mayBeACache(size);
    }
    return kind;
}

void ChunkWalk::addLiveChunk(Address chunk, Bytes size) {
    std::array<char, mostContentsSeen> contents{};
    const bool mayBeACache = caches_.mayBeACache(size);
    const Address start = chunk + 2 * word_;
    const std::span seen = std::span(contents).first(mayBeACache ? size - word_ : KindNamer::bytesSeen);
    if (window_.range().contains({start, start + seen.size()})) {
        std::memcpy(seen.data(), window_.bytesAt(start), seen.size());
    } else {
        target_.memory.read(start, seen);
    }
    if (mayBeACache) {
        caches_.consider(chunk, size, {seen.data(), seen.size()});
    }
    const Bytes suspectCount = fastBins_->sieve().test(chunk, size, wordIn(seen.data(), word_), word_, suspects_[0]);
    fastBins_->note(std::span(suspects_).first(suspectCount));
    const KindId ofSize = learnSize(size);
    blocks_.append(size, suspectCount == 0 ? BlockState::Live : BlockState::Cached,
                   namer_.nameFor(seen.data()).value_or(ofSize));
}

// Where the main arena's memory is interrupted, two headers of the least size close it. What follows in the same piece
// is memory that the program took with sbrk.
Address ChunkWalk::addClosingMarks(Address chunk) {
    Address end = chunk;
    while (end < chunk + 6 * word_ && headAt(end).value_or(ChunkHead()).size() == 2 * word_) {
        end += 2 * word_;
    }
    if (end - chunk < 4 * word_) {
        return addUnread(chunk, chunk);
    }
    blocks_.extendTo(end, BlockState::Overhead);
    const Address next = nextChain(end);
    blocks_.extendTo(next, BlockState::Undivided);
    return next;
}

Address ChunkWalk::addUnread(Address chunk, Address brokenAt) {
    if (!target_.isMissing(brokenAt) && heap_.breaks.size() < mostBreaks) {
        heap_.breaks.push_back({brokenAt, BreakPlace::Chain});
    }
    const Address next = nextChain(std::max(brokenAt, chunk + 2 * word_));
    blocks_.extendTo(next, BlockState::Unread);
    return next;
}

void ChunkWalk::addDirectChunk(const Piece& piece) {
    std::array<char, KindNamer::bytesSeen> contents{};
    target_.memory.read(piece.firstChunk + 2 * word_, contents);
    const auto name = namer_.nameFor(contents.data());
    // Padding comes first for alignment. The program's pointer is then as far into this block as into any other.
    blocks_.extendTo(piece.firstChunk, BlockState::Overhead);
    blocks_.append(piece.range.end - piece.firstChunk, BlockState::Live,
                   name ? *name : namer_.ofSize(piece.range.size()));
}

std::optional<ChunkHead> ChunkWalk::headAt(Address chunk) {
    if (window_.range().contains({chunk, chunk + 2 * word_})) {
        return ChunkHead{wordIn(window_.bytesAt(chunk), word_), wordIn(window_.bytesAt(chunk + word_), word_)};
    }
    return piece_.contains({chunk, chunk + 2 * word_}) ? readChunk(target_, chunk) : std::nullopt;
}

bool ChunkWalk::isPossible(Address chunk, const ChunkHead& head) const {
    return (head.sizeAndFlags & wrongBits_) == 0 && head.size() >= 4 * word_ && head.size() <= piece_.end - chunk;
}

// A running process moves its top, and grows and shrinks its heap, during the walk.
bool ChunkWalk::isTop(Address chunk, const ChunkHead& head) const {
    if ((head.sizeAndFlags & wrongBits_) != 0 || !head.has(previousInUse)) {
        return false;
    }
    const Bytes left = piece_.end - chunk;
    if (head.size() <= left && left - head.size() < (chunk == arena_->top() ? 32 : 2 * word_)) {
        return head.size() >= 4 * word_;
    }
    if (head.size() < left && chunk != arena_->top()) {
        return false;
    }
    const auto now = budget_.take() ? arena_->now(target_) : std::nullopt;
    return now && now->top() == chunk && now->systemMemory() != arena_->systemMemory();
}

/// A heap that its arena has moved on from ends in up to three headers that are no chunks.
bool ChunkWalk::isNearTheEnd(Address chunk) const {
    return piece_.end - chunk <= 8 * word_;
}

bool ChunkWalk::startsAChain(Address chunk) {
    std::optional<ChunkHead> head = headAt(chunk);
    for (int count = 1; head && isPossible(chunk, *head); ++count) {
        const Address next = chunk + head->size();
        if (count == headersInAChain || (count > 1 && isNearTheEnd(next)) || chunk == arena_->top()) {
            return true;
        }
        const auto after = window_.range().contains(next) || budget_.take() ? headAt(next) : std::nullopt;
        if (!after || (!after->has(previousInUse) && after->previousSize != head->size())) {
            return false;
        }
        chunk = next;
        head = after;
    }
    return false;
}

/// The first address from `from` on at which the walk can go on, or else the end of the piece.
Address ChunkWalk::nextChain(Address from) {
    const Bytes step = 2 * word_;
    for (const Range readable : target_.readable.within({from, piece_.end})) {
        const Range part = readable.intersection({from, piece_.end});
        for (Address chunk = alignUp(part.start, step); chunk + step <= part.end; chunk += step) {
            if (!window_.show({chunk, chunk + step}, piece_.end)) {
                chunk = alignUp(chunk + 1, heapPageSize) - step;
            } else if (startsAChain(chunk)) {
                return chunk;
            } else if (target_.progress.cancelled()) {
                return piece_.end;
            }
        }
    }
    return piece_.end;
}

} // namespace fragscope::glibc

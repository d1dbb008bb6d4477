#include "engine/heap/glibc/glibc_reader.h"

#include "engine/heap/glibc/chunk_walk.h"
#include "engine/heap/glibc/loose_memory.h"

#include <ranges>

namespace fragscope::glibc {
namespace {

constexpr std::size_t mostBlocksReserved = 256'000'000;
constexpr Bytes largestCLibrary = 4 * mebibyte;

/// From the banner that the C library prints when it is run as a program. A static program has none.
std::string versionOf(const HeapTarget& target) {
    constexpr std::string_view before = "release version ";
    Bytes left = largestCLibrary;
    // The banner is after the code.
    for (const Region& region : std::views::reverse(target.capture.regions())) {
        if (!isCLibrary(target.capture, region)) {
            continue;
        }
        const Bytes size = std::min(region.range.size(), left);
        left -= size;
        const std::string bytes = target.moduleFiles.readWhilePresent({region.range.start, region.range.start + size});
        if (const std::size_t at = bytes.find(before); at != std::string::npos) {
            std::string version = bytes.substr(at + before.size(), 16);
            version.resize(std::min(version.size(), version.find_first_not_of("0123456789.")));
            return version.substr(0, version.find_last_not_of('.') + 1);
        }
    }
    return {};
}

std::optional<AllocatorReading> onlyRecognised(const HeapTarget& target) {
    const auto isHidden = [&](const Region& region) {
        return isCLibrary(target.capture, region) && !target.missing.within(region.range).empty();
    };
    if (std::ranges::none_of(target.capture.regions(), isHidden)) {
        return std::nullopt;
    }
    return recognisedOnly(AllocatorName::Glibc, versionOf(target), stateIsMissing);
}

class Reader {
public:
    Reader(const HeapTarget& target, const MainArena& main, Arenas arenas)
        : target_(target), word_(target.wordSize()), main_(main), arenas_(std::move(arenas)),
          pieces_(std::move(arenas_.pieces)) {}

    AllocatorReading run() && {
        Heap& heap = reading_.heap;
        heap.allocators = {{AllocatorName::Glibc, versionOf(target_), HeapDepth::Blocks, 2 * word_}};
        heap.breaks = arenas_.breaks;
        for (const ArenaState& state : arenas_.states) {
            heap.arenas.push_back({0, heap.arenas.empty() ? ArenaRole::Main : ArenaRole::Thread, state.start()});
        }
        findLoosePieces();
        walk();
        countWhatWasNotFound();
        std::ranges::sort(heap.breaks);
        heap.breaks.erase(std::ranges::unique(heap.breaks).begin(), heap.breaks.end());
        reading_.pointers = {2 * word_, word_, arenas_.states.front().range()};
        reading_.returns = trimRule();
        return std::move(reading_);
    }

private:
    void findLoosePieces() {
        std::vector<Arena>& arenas = reading_.heap.arenas;
        if (const ArenaState& main = arenas_.states.front(); !main.isContiguous()) {
            add(findMainPieces(target_, pieces_, main, main_.parameters.value_or(Parameters()).firstMemory), 0);
        }
        directArena_ = arenas.size();
        arenas.push_back({0, ArenaRole::Direct});
        add(findDirectChunks(target_, pieces_, main_.parameters), directArena_);
        if (!arenas_.isComplete) {
            for (const Piece& piece : findUnreachedHeaps(target_, pieces_)) {
                add({piece}, arenas.size());
                arenas.push_back({0, ArenaRole::Thread, piece.range.start});
            }
        }
        // Pieces overlap only if a size is corrupt, and then it is most likely the lower one's.
        std::ranges::sort(pieces_, {}, &Piece::range);
        for (std::size_t i = 1; i < pieces_.size(); ++i) {
            pieces_[i - 1].range.end = std::min(pieces_[i - 1].range.end, pieces_[i].range.start);
        }
        std::erase_if(pieces_, [](const Piece& piece) { return !piece.range.contains(piece.firstChunk); });
    }

    void add(const std::vector<Piece>& pieces, std::size_t arena) {
        for (const Piece& piece : pieces) {
            pieces_.emplace_back(piece).arena = arena;
        }
    }

    void walk() {
        Heap& heap = reading_.heap;
        BlockTable& blocks = reading_.blocks;
        std::vector<std::vector<Range>> ranges(arenas_.states.size());
        Bytes total = 0;
        for (const Piece& piece : pieces_) {
            if (piece.content == Piece::Content::Chunks) {
                ranges[piece.arena].push_back(piece.range);
                total += piece.range.size();
            }
        }
        blocks.reserve(std::min<Bytes>(std::min(total, target_.readable.size()) / (4 * word_), mostBlocksReserved));
        const Range hull = pieces_.empty() ? Range() : Range{pieces_.front().range.start, pieces_.back().range.end};
        ThreadCaches caches(target_, hull, budget_);
        const auto walk = std::make_unique<ChunkWalk>(target_, heap, blocks, caches, budget_, total);
        std::vector<std::optional<FastBins>> fastBins(ranges.size());
        for (const Piece& piece : pieces_) {
            heap.spans.push_back({piece.range, piece.arena});
            blocks.extendTo(piece.range.start, BlockState::Outside);
            if (piece.content == Piece::Content::OneDirectChunk) {
                walk->addDirectChunk(piece);
            } else if (piece.content == Piece::Content::Chunks) {
                walkChunks(*walk, piece, ranges[piece.arena], fastBins[piece.arena]);
            }
            blocks.extendTo(piece.range.end, BlockState::Unread);
        }
        caches.markIn(blocks, heap.breaks);
        heap.wasBusy =
            std::ranges::any_of(arenas_.states, [&](const ArenaState& state) { return state.now(target_) != state; });
    }

    /// `ranges` are all the pieces of the arena.
    void walkChunks(ChunkWalk& walk, const Piece& piece, const std::vector<Range>& ranges,
                    std::optional<FastBins>& fastBins) {
        const ArenaState& state = arenas_.states[piece.arena];
        if (!fastBins) {
            fastBins.emplace(target_, state.now(target_).value_or(state), ranges, budget_);
        }
        walk.addChunks(piece, state, *fastBins);
        if (piece.range == ranges.back()) {
            fastBins->follow(reading_.heap.breaks);
            fastBins->markIn(reading_.blocks);
            fastBins.reset();
        }
    }

    /// Memory that glibc counts, and that is in no piece, is held and unread.
    void countWhatWasNotFound() {
        std::vector<Arena>& arenas = reading_.heap.arenas;
        std::vector<Bytes> found(arenas.size());
        Bytes mapped = 0;
        for (const Piece& piece : pieces_) {
            found[piece.arena] += piece.range.size();
        }
        for (const Region& region : target_.capture.regions()) {
            mapped += isPrivateData(region) ? region.range.size() : 0;
        }
        const auto expect = [&](std::size_t arena, Bytes size) {
            // A figure beyond all the process's memory is corrupt.
            if (size > found[arena] && size <= mapped) {
                arenas[arena].sums.held = arenas[arena].sums.unread = size - found[arena];
            }
        };
        // The heaps that a broken ring did not lead to are counted already, under arenas of their own.
        for (std::size_t i = 0; i < (arenas_.isComplete ? arenas_.states.size() : 1); ++i) {
            expect(i, arenas_.states[i].systemMemory());
        }
        expect(directArena_, main_.parameters.value_or(Parameters()).directBytes);
    }

    /// What malloc_trim(0) does. It first merges the chunks of the fast bins with their neighbours, as a hole is here.
    ReturnRule trimRule() const {
        return [&capture = target_.capture, word = word_, page = target_.pageSize(),
                isContiguous = arenas_.states.front().isContiguous()](Range hole, const HeapSpan& span) -> Range {
            const std::size_t index = capture.regionAt(hole.end - 1);
            if (hole.end != span.range.end) {
                // A free chunk keeps its header and its four links. madvise leaves locked pages alone.
                const bool isLocked = capture.counter(index, Counter::Locked) > 0U;
                return isLocked ? Range() : Range{alignUp(hole.start + 6 * word, page), alignDown(hole.end, page)};
            }
            // The hole is the top. Only the main arena's shrinks, and only if it ends at the break.
            const Region& region = capture.regions()[index];
            const bool endsAtTheBreak = span.arena == 0 && region.range.end == alignUp(hole.end, page) &&
                                        (isContiguous || region.role == Role::Heap);
            const Bytes size =
                endsAtTheBreak && hole.size() > 4 * word ? alignDown(hole.size() - 4 * word - 1, page) : 0;
            return {alignUp(hole.end - size, page), hole.end};
        };
    }

    const HeapTarget& target_;
    Bytes word_;
    const MainArena& main_;
    Arenas arenas_;
    std::vector<Piece> pieces_;
    std::size_t directArena_ = 0;
    ReadBudget budget_;
    AllocatorReading reading_;
};

} // namespace

std::optional<AllocatorReading> read(const HeapTarget& target) {
    const auto main = target.capture.traits().mayRunGlibc ? findMainArena(target) : std::nullopt;
    Arenas arenas = main ? readArenas(target, *main) : Arenas();
    if (!main || arenas.states.empty()) {
        return onlyRecognised(target);
    }
    // A program with another allocator can set glibc's up, as by calling mallopt, and never use it.
    const bool isUnused = arenas.isComplete && arenas.states.size() == 1 && arenas.states.front().systemMemory() == 0 &&
                          main->parameters.value_or(Parameters()).directBytes == 0;
    return isUnused ? std::nullopt : std::optional(Reader(target, *main, std::move(arenas)).run());
}

} // namespace fragscope::glibc

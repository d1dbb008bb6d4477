#include "engine/heap/glibc/fast_bins.h"

#include "engine/base/compiler.h"

namespace fragscope::glibc {
namespace {

/// The front of a list is what a running process changes, so it is read again and not taken from the notes. After a
/// break, the list is followed again with a longer front.
constexpr std::array<std::size_t, 3> frontLengths{32, 1024, 32768};
constexpr std::size_t mostNotesReserved = 64'000'000;

} // namespace

struct FastBins::List {
    Address head = 0;
    std::size_t attempt = 0;
    /// The chunk to visit next, and the word that led to it.
    Address chunk = 0;
    Address link = 0;
    /// The chunk's piece, if its page has notes; that page; and the indexes of its notes.
    const NotedPiece* piece = nullptr;
    Bytes page = 0;
    Range near;
    Bytes size = 0;
    std::size_t steps = 0;
    /// An earlier chunk of the list. Meeting it again shows a loop, as a double free makes.
    Address landmark = 0;
};

FastBins::FastBins(const HeapTarget& target, const ArenaState& arena, std::vector<Range> pieces, ReadBudget& budget)
    : target_(target), budget_(budget), word_(target.wordSize()), unitShift_(std::countr_zero(2 * word_)),
      heads_(arena.fastBins()) {
    Bytes held = 0;
    for (const Range piece : pieces) {
        pieces_.push_back({piece});
        held += piece.size();
    }
    if (!pieces.empty()) {
        sieve_.base = alignDown(pieces.front().start, heapPageSize);
        sieve_.reach = std::min(pieces.back().end - sieve_.base, Bytes{followed} << unitShift_);
    }
    // The links are stored in the way that leads further.
    std::array<std::size_t, 2> lengths{};
    std::array<std::uint32_t, 2> longLists{};
    for (const Address head : heads_) {
        for (const Links links : {Links::Plain, Links::Scrambled}) {
            Bytes size = 0;
            const std::size_t length = lengthOf(head, links, size);
            lengths[indexOf(links)] += length;
            longLists[indexOf(links)] |= length >= frontLengths.front() ? 1U << size / 8 : 0;
        }
    }
    links_ = lengths[indexOf(Links::Plain)] > lengths[indexOf(Links::Scrambled)] ? Links::Plain : Links::Scrambled;
    sieve_.sizes = longLists[indexOf(links_)];
    sieve_.scrambling = links_ == Links::Scrambled ? ~Address{0} : 0;
    notes_.reserve(sieve_.sizes == 0 ? 0 : std::min<Bytes>(held / (4 * word_), mostNotesReserved));
}

/// The count of good links at the front of a list, with the null link at its end.
std::size_t FastBins::lengthOf(Address head, Links links, Bytes& size) const {
    std::size_t length = 0;
    for (Address chunk = target_.wordAt(head).value_or(0); length < frontLengths.front(); ++length) {
        if (chunk == 0) {
            return length + 1;
        }
        const auto found = isInArena(chunk) && budget_.take() ? readChunk(target_, chunk) : std::nullopt;
        if (!found || found->size() >= sizeLimit || (length > 0 && found->size() != size)) {
            break;
        }
        size = found->size();
        chunk = decodeLink(found->link, chunk + 2 * word_, links);
    }
    return length;
}

bool FastBins::isInArena(Address chunk) const {
    return chunk % (2 * word_) == 0 && itemAt<NotedPiece>(pieces_, chunk, &NotedPiece::range) != nullptr;
}

void FastBins::startPiece(Range piece, std::size_t firstBlock) {
    current_ = &*std::ranges::lower_bound(pieces_, piece, {}, &NotedPiece::range);
    current_->firstBlock = firstBlock;
    current_->endOfNotes = notes_.size();
}

// The reach keeps the count of notes, and each link, within 32 bits.
void FastBins::note(std::span<const Suspect> suspects) {
    std::vector<std::uint32_t>& firsts = current_->firstNotes;
    for (const auto& [chunk, next] : suspects) {
        if (const Bytes page = chunk / heapPageSize - current_->range.start / heapPageSize; page >= firsts.size()) {
            firsts.resize(page + 1, static_cast<std::uint32_t>(notes_.size()));
        }
        const auto link = next == 0 ? lastOfList : static_cast<std::uint32_t>((next - sieve_.base) >> unitShift_);
        notes_.push_back({std::bit_cast<std::array<char, 4>>(link), static_cast<std::uint8_t>(chunk / 16)});
    }
    current_->endOfNotes = notes_.size();
}

void FastBins::aimAtNotes(List& list) const {
    if (list.piece == nullptr || !list.piece->range.contains(list.chunk)) {
        list.piece = itemAt<NotedPiece>(pieces_, list.chunk, &NotedPiece::range);
    }
    list.page = list.piece ? list.chunk / heapPageSize - list.piece->range.start / heapPageSize : 0;
    list.near = {};
    if (list.piece != nullptr && list.page < list.piece->firstNotes.size()) {
        prefetch(&list.piece->firstNotes[list.page]);
    } else {
        list.piece = nullptr;
    }
}

void FastBins::fetchNotes(List& list) const {
    if (list.piece) {
        const std::vector<std::uint32_t>& firsts = list.piece->firstNotes;
        list.near = {firsts[list.page], list.page + 1 < firsts.size() ? firsts[list.page + 1] : list.piece->endOfNotes};
        prefetch(notes_.data() + list.near.start);
        prefetch(notes_.data() + list.near.end);
    }
}

FastBins::Note* FastBins::noteOf(const List& list) {
    if (list.near.empty()) {
        return nullptr;
    }
    // A binary search with no branch on the comparison.
    const auto place = static_cast<std::uint8_t>(list.chunk / 16);
    Note* first = &notes_[list.near.start];
    for (std::size_t count = list.near.size(); count > 1; count -= count / 2) {
        first += static_cast<std::size_t>(first[count / 2].place <= place) * (count / 2);
    }
    return first->place == place ? first : nullptr;
}

void FastBins::restart(List& list) {
    list = {list.head, list.attempt, target_.wordAt(list.head).value_or(0), list.head};
    aimAtNotes(list);
}

// The lists take turns, so that the memory for one list's next step is fetched during the steps of the others.
void FastBins::follow(std::vector<HeapBreak>& breaks) {
    std::vector<List> lists;
    for (const Address head : heads_) {
        restart(lists.emplace_back(List{head}));
    }
    while (!lists.empty() && !target_.progress.cancelled()) {
        std::ranges::for_each(lists, [this](List& list) { fetchNotes(list); });
        bool someEnded = false;
        for (List& list : lists) {
            if (list.chunk != 0 && !step(list)) [[unlikely]] {
                if (++list.attempt < frontLengths.size()) {
                    restart(list);
                } else {
                    breaks.push_back({list.link, BreakPlace::List});
                    list.chunk = 0;
                }
            }
            someEnded = someEnded || list.chunk == 0;
        }
        if (someEnded) {
            std::erase_if(lists, [](const List& list) { return list.chunk == 0; });
        }
    }
}

bool FastBins::step(List& list) {
    Note* const note = noteOf(list);
    if (++list.steps <= frontLengths[list.attempt] || note == nullptr || note->next() == followed) [[unlikely]] {
        if (!stepInTarget(list)) {
            return false;
        }
    } else {
        list.link = list.chunk + 2 * word_;
        list.chunk = note->next() == lastOfList ? 0 : sieve_.base + (Address{note->next()} << unitShift_);
        note->setNext(followed);
    }
    aimAtNotes(list);
    return true;
}

bool FastBins::stepInTarget(List& list) {
    const bool mayRead = list.chunk != list.landmark && isInArena(list.chunk) && budget_.take();
    const auto found = mayRead ? readChunk(target_, list.chunk) : std::nullopt;
    if (!found || found->size() >= sizeLimit || (list.size != 0 && found->size() != list.size)) {
        return false;
    }
    others_.push_back(list.chunk);
    list.landmark = std::has_single_bit(list.steps) ? list.chunk : list.landmark;
    list.size = found->size();
    list.link = list.chunk + 2 * word_;
    list.chunk = decodeLink(found->link, list.link, links_);
    return true;
}

void FastBins::markIn(BlockTable& blocks) {
    std::size_t note = 0;
    for (const NotedPiece& piece : pieces_) {
        for (std::size_t block = piece.firstBlock; note < piece.endOfNotes; ++block) {
            const BlockState state = blocks.stateAt(block);
            const auto isSuspect = static_cast<std::size_t>(state == BlockState::Cached);
            const auto settled = static_cast<std::size_t>(notes_[note].next() == followed) * indexOf(BlockState::Free);
            // Arithmetic in place of a branch. Live is 0.
            blocks.setState(block, static_cast<BlockState>(indexOf(state) + isSuspect * (settled - indexOf(state))));
            note += isSuspect;
        }
    }
    markChunks(blocks, std::move(others_), BlockState::Free);
    notes_ = std::vector<Note>();
}

void markChunks(BlockTable& blocks, std::vector<Address> chunks, BlockState state) {
    std::ranges::sort(chunks);
    BlockTable::Cursor cursor = blocks.begin();
    for (const Address chunk : chunks) {
        cursor.seek(chunk);
        if (cursor->state == BlockState::Live && cursor->range.start == chunk) {
            blocks.setState(cursor.index(), state);
        }
    }
}

} // namespace fragscope::glibc

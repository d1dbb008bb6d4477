#pragma once

#include "engine/heap/glibc/arenas.h"

#include <bit>

namespace fragscope::glibc {

/// The fast bins of one arena: lists of small free chunks whose headers say that they are in use. A list can be
/// millions long, and one read for each link would take far longer than the walk. So the walk notes the link of every
/// chunk that could be on a long list, and the lists are followed in those notes.
class FastBins {
public:
    /// `pieces` are the arena's, in address order.
    FastBins(const HeapTarget& target, const ArenaState& arena, std::vector<Range> pieces, ReadBudget& budget);

    /// A chunk that looks in use, and may be on a long list.
    struct Suspect {
        Address chunk = 0;
        Address next = 0;
    };

    /// Tells suspects without a branch, since no processor could predict which chunks are.
    struct Sieve {
        /// A bit for each size, in units of 8 bytes, that has a long list.
        std::uint64_t sizes = 0;
        /// All ones if links are scrambled.
        Address scrambling = 0;
        Address base = 0;
        /// Chunks that lie further than this from `base` cannot be noted.
        Bytes reach = 0;

        /// `stored` is the first word of the chunk's contents. Returns 1 if `found` is a suspect, and otherwise 0.
        Bytes test(Address chunk, Bytes size, Address stored, Bytes word, Suspect& found) const {
            found = {chunk, stored ^ ((chunk + 2 * word) >> 12 & scrambling)};
            const auto bit = [](bool holds) { return static_cast<Bytes>(holds); };
            return sizes >> std::min<Bytes>(size / 8, 63) & bit(chunk - base < reach) &
                   (bit(found.next == 0) | (bit(found.next - base < reach) & bit(found.next % (2 * word) == 0)));
        }
    };

    const Sieve& sieve() const { return sieve_; }

    // Call these in address order. Each suspect must be in the table as Cached, until markIn() settles its state.
    void startPiece(Range piece, std::size_t firstBlock);
    void note(std::span<const Suspect> suspects);

    /// Call it right after the walk of the arena. It adds a break for each list that does not end properly.
    void follow(std::vector<HeapBreak>& breaks);
    /// Marks the chunks that follow() found as Free, and the other suspects as Live.
    void markIn(BlockTable& blocks);

private:
    /// Five bytes, with no padding.
    struct Note {
        /// The next chunk's distance from the sieve's base, in units of two words, or one of the two values below.
        std::array<char, 4> link{};
        /// The chunk's place in its page, in units of 16 bytes.
        std::uint8_t place = 0;

        std::uint32_t next() const { return std::bit_cast<std::uint32_t>(link); }
        void setNext(std::uint32_t value) { link = std::bit_cast<decltype(link)>(value); }
    };
    struct NotedPiece {
        Range range;
        /// For each page, up to the last that has a note, the index of its first note.
        std::vector<std::uint32_t> firstNotes;
        std::size_t endOfNotes = 0;
        std::size_t firstBlock = 0;
    };
    struct List;

    static constexpr Bytes sizeLimit = 192;
    static constexpr std::uint32_t lastOfList = 0xffffffff;
    static constexpr std::uint32_t followed = 0xfffffffe;

    void aimAtNotes(List& list) const;
    void fetchNotes(List& list) const;
    Note* noteOf(const List& list);
    std::size_t lengthOf(Address head, Links links, Bytes& size) const;
    bool isInArena(Address chunk) const;
    void restart(List& list);
    bool step(List& list);
    bool stepInTarget(List& list);

    const HeapTarget& target_;
    ReadBudget& budget_;
    Bytes word_;
    int unitShift_;
    std::vector<Address> heads_;
    std::vector<NotedPiece> pieces_;
    NotedPiece* current_ = nullptr;
    Links links_ = Links::Scrambled;
    Sieve sieve_;
    std::vector<Note> notes_;
    /// The chunks that were followed by reading the target.
    std::vector<Address> others_;
};

/// Gives the live blocks that hold these addresses another state.
void markChunks(BlockTable& blocks, std::vector<Address> chunks, BlockState state);

} // namespace fragscope::glibc

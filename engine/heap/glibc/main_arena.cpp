#include "engine/heap/glibc/main_arena.h"

#include "engine/model/naming.h"

namespace fragscope::glibc {
namespace {

/// The C library's data is a few pages. This leaves room for that of a large static program.
constexpr Bytes mostBytesSearched = 64 * mebibyte;
constexpr std::uint32_t defaultMostDirectChunks = 65536;

/// The offsets of `top` in all known versions, for a word of 8 bytes and of 4.
constexpr std::array<Bytes, 3> topOffsets64{96, 88, 8};
constexpr std::array<Bytes, 4> topOffsets32{56, 52, 48, 8};

/// A copy of a module's data. Absent bytes are zero.
class Data {
public:
    Data(const HeapTarget& target, Range range)
        : target_(target), range_(range), word_(target.wordSize()), bytes_(range.size()) {
        target.copy(range.start, bytes_);
    }

    std::optional<MainArena> findArena() const {
        const Bytes binsSize = ArenaLayout::binCount * 2 * word_;
        for (Address bin = range_.start + binsSize; bin + 4 * word_ + 16 <= range_.end; bin += word_) {
            if (!isEmptyBin(bin)) {
                continue;
            }
            if (auto arena = arenaWithLastBin(bin); arena && hasBins(arena->start + arena->layout.bins())) {
                arena->parameters = findParameters();
                return arena;
            }
        }
        return std::nullopt;
    }

private:
    Address wordAt(Address address) const { return numberAt(address, word_); }

    Address numberAt(Address address, Bytes width) const {
        return range_.contains({address, address + width}) ? wordIn(&bytes_[address - range_.start], width) : 0;
    }

    /// An empty bin's two links point at a pretended chunk whose own links they are.
    bool isEmptyBin(Address bin) const { return wordAt(bin) == bin - 2 * word_ && wordAt(bin + word_) == wordAt(bin); }

    bool hasBins(Address first) const {
        for (Bytes i = 0; i < 2 * ArenaLayout::binCount; ++i) {
            if (const Address link = wordAt(first + i * word_); link < heapPageSize || link % word_ != 0) {
                return false;
            }
        }
        return true;
    }

    // The arenas form a ring, so `next` leads to this arena's own start or to another with the same layout.
    std::optional<MainArena> arenaWithLastBin(Address bin) const {
        const Address next = wordAt(bin + 2 * word_ + 16);
        std::optional<MainArena> likely;
        for (const Bytes top :
             word_ == 8 ? std::span<const Bytes>(topOffsets64) : std::span<const Bytes>(topOffsets32)) {
            const ArenaLayout layout{word_, top};
            const Address start = bin - layout.lastBin();
            if (next == start) {
                return MainArena{start, layout};
            }
            // With the wrong layout another empty bin can pass for the last, but then `top` is not in its place.
            if (next % heapPageSize < 64 && !range_.contains(next) && hasLayout(target_, next, layout)) {
                return MainArena{start, layout};
            }
            if (!likely && target_.isMissing(next)) {
                likely = MainArena{start, layout};
            }
        }
        return likely;
    }

    // Four ints come first: the count of direct chunks, the most allowed, the most so far, and a flag.
    std::optional<Parameters> findParameters() const {
        for (Address at = range_.start + 4; at < range_.end; at += 4) {
            if (numberAt(at, 4) != defaultMostDirectChunks) {
                continue;
            }
            const Address sizes = alignUp(at + 12, word_);
            Parameters found{numberAt(at - 4, 4), wordAt(sizes), wordAt(sizes + 2 * word_)};
            // Before 2.24 an unused word comes before the address.
            if (found.firstMemory == 0 && isData(wordAt(sizes + 3 * word_))) {
                found.firstMemory = wordAt(sizes + 3 * word_);
            }
            if (found.directCount <= numberAt(at + 4, 4) && numberAt(at + 8, 4) <= 1 &&
                (found.directCount == 0) == (found.directBytes == 0) && found.directBytes % heapPageSize == 0 &&
                found.directBytes <= wordAt(sizes + word_) &&
                (found.firstMemory == 0 ? found.directCount > 0 : isData(found.firstMemory))) {
                return found;
            }
        }
        return std::nullopt;
    }

    bool isData(Address address) const {
        const Region& region = target_.capture.regionHolding(address);
        return isPrivateData(region) && !region.ownerIsFile;
    }

    const HeapTarget& target_;
    Range range_;
    Bytes word_;
    std::vector<char> bytes_;
};

} // namespace

bool hasLayout(const HeapTarget& target, Address start, const ArenaLayout& layout) {
    const Address bin = start + layout.lastBin();
    const auto next = target.wordAt(start + layout.next());
    return target.wordAt(bin) == bin - 2 * layout.word && target.wordAt(bin + layout.word) == bin - 2 * layout.word &&
           next && isPrivateData(target.capture.regionHolding(*next)) &&
           !Range{start, start + layout.largestSize()}.contains(*next);
}

bool isCLibrary(const Capture& capture, const Region& region) {
    const std::string_view name = fileName(capture.text(region.owner), capture.process().os);
    return region.ownerIsFile && (name.starts_with("libc.so.6") || name.starts_with("libc-2."));
}

std::optional<MainArena> findMainArena(const HeapTarget& target) {
    std::vector<const Region*> regions;
    for (const Region& region : target.capture.regions()) {
        if (region.ownerIsFile && isPrivateData(region) && !target.readable.within(region.range).empty()) {
            regions.push_back(&region);
        }
    }
    const auto others = std::ranges::stable_partition(
        regions, [&](const Region* region) { return isCLibrary(target.capture, *region); });
    // A program that has the shared C library uses its malloc, or one that is not glibc's.
    if (others.size() < regions.size()) {
        regions.erase(others.begin(), others.end());
    }
    Bytes left = mostBytesSearched;
    for (const Region* const region : regions) {
        const Range range{region->range.start, region->range.start + std::min(region->range.size(), left)};
        left -= range.size();
        if (const auto arena = Data(target, range).findArena()) {
            return arena;
        }
    }
    return std::nullopt;
}

} // namespace fragscope::glibc

#include "engine/heap/glibc/thread_caches.h"

#include "engine/heap/glibc/fast_bins.h"

namespace fragscope::glibc {
namespace {

/// The bins after these are for large chunks, and each takes a range of sizes.
constexpr Bytes smallBinCount = 64;
constexpr std::size_t mostCaches = 200'000;

} // namespace

// malloc rounds a request up, and hands out a little more when the rest would be too small to be a chunk.
bool ThreadCaches::fits(Layout layout, Bytes chunkSize) const {
    return chunkSize - (contentSizeOf(layout) + word_) < 32;
}

bool ThreadCaches::mayBeACache(Bytes chunkSize) const {
    return std::ranges::any_of(layouts, [&](Layout layout) { return fits(layout, chunkSize); });
}

void ThreadCaches::consider(Address chunk, Bytes size, std::string_view contents) {
    for (const Layout layout : layouts) {
        if (fits(layout, size) && found_.size() < mostCaches && !binsIn(layout, contents).empty()) {
            found_.emplace_back(chunk, layout);
        }
    }
}

// Until 2.41 a count is the length of its list. Later it is the room that is left. Either way all empty bins have the
// same count, and a list's length is how far its count is from that.
std::vector<ThreadCaches::Bin> ThreadCaches::binsIn(Layout layout, std::string_view contents) const {
    if (contents.size() < contentSizeOf(layout)) {
        return {};
    }
    const auto headOf = [&](Bytes i) {
        return wordIn(&contents[layout.binCount * layout.countSize + i * word_], word_);
    };
    const auto countOf = [&](Bytes i) -> std::size_t {
        return layout.countSize == 1 ? wordIn<std::uint8_t>(&contents[i]) : wordIn<std::uint16_t>(&contents[2 * i]);
    };
    std::size_t countWhenEmpty = 0;
    bool hasAList = false;
    for (Bytes i = 0; i < layout.binCount; ++i) {
        const Address head = headOf(i);
        if (head != 0 && (!heaps_.contains(head) || head % (2 * word_) != 0)) {
            return {};
        }
        hasAList = hasAList || head != 0;
        countWhenEmpty = head == 0 ? countOf(i) : countWhenEmpty;
    }
    std::vector<Bin> bins;
    for (Bytes i = 0; hasAList && i < layout.binCount; ++i) {
        if (headOf(i) != 0 && countOf(i) != countWhenEmpty) {
            bins.push_back({i, headOf(i), std::max(countOf(i), countWhenEmpty) - std::min(countOf(i), countWhenEmpty)});
        }
    }
    return bins;
}

ThreadCaches::List ThreadCaches::follow(const Bin& bin, Links links) const {
    // The sizes of the bins go up in steps of the alignment, which on 32-bit systems is 8 or 16.
    const auto isOfTheBin = [&](Bytes size) {
        return bin.index >= smallBinCount || size == 4 * word_ + bin.index * 16 ||
               size == 4 * word_ + bin.index * 2 * word_;
    };
    List list;
    Address entry = bin.head;
    while (entry != 0 && list.chunks.size() < bin.length && budget_.take()) {
        const Address chunk = entry - 2 * word_;
        const auto found =
            heaps_.contains(chunk) && chunk % (2 * word_) == 0 ? readChunk(target_, chunk) : std::nullopt;
        if (!found || !isOfTheBin(found->size())) {
            list.isBroken = !list.chunks.empty() && bin.index < smallBinCount && !target_.isMissing(chunk);
            return list;
        }
        list.chunks.push_back(chunk);
        entry = decodeLink(found->link, entry, links);
    }
    list.isWhole = entry == 0 && list.chunks.size() == bin.length;
    return list;
}

void ThreadCaches::markIn(BlockTable& blocks, std::vector<HeapBreak>& breaks) const {
    std::vector<Address> cached;
    for (const auto& [chunk, layout] : found_) {
        // Read again, since its thread may have used the cache since the walk.
        const Address start = chunk + 2 * word_;
        for (const Bin& bin : binsIn(layout, target_.memory.readWhilePresent({start, start + contentSizeOf(layout)}))) {
            List list = follow(bin, Links::Scrambled);
            if (!list.isWhole) {
                // A list that is only longer or shorter than its count was caught in the middle of a change.
                List plain = follow(bin, Links::Plain);
                const bool isBroken = list.isBroken && plain.isBroken;
                if (plain.isWhole || plain.chunks.size() > list.chunks.size()) {
                    list = std::move(plain);
                }
                list.isBroken = isBroken;
            }
            if (list.isBroken) {
                breaks.push_back({list.chunks.back() + 2 * word_, BreakPlace::List});
            }
            if (list.isWhole || list.isBroken) {
                std::ranges::copy(list.chunks, std::back_inserter(cached));
            }
        }
    }
    markChunks(blocks, std::move(cached), BlockState::Cached);
}

} // namespace fragscope::glibc

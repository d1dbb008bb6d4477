#include "engine/heap/nt/heaps.h"

#include <utility>

namespace fragscope::nt {
namespace {

constexpr Bytes allocationGranularity = 64 * kibibyte;
constexpr std::uint64_t heapSignature = 0xeeffeeff;
constexpr Bytes largestSegment = 4 * gibibyte;

class HeaderReader {
public:
    HeaderReader(const HeapTarget& target, Address start, Bytes word) : target_(target), heap_{start, word} {}

    // Wine's heaps have the first signature too, and a copy of another process's heap has both.
    std::optional<NtHeap> read() && {
        const Address start = heap_.start;
        if (!isOwnSegment(start)) {
            return std::nullopt;
        }
        const Address signature = start + heap_.pick(0x98, 0x60);
        heap_.isWindows7 = numberAt(signature, 4) != heapSignature;
        const Bytes shift = heap_.isWindows7 ? heap_.word : 0;
        if (numberAt(signature + shift, 4) != heapSignature) {
            return std::nullopt;
        }
        const bool isEncoded = numberAt(start + heap_.pick(0x7c, 0x4c), 4) != 0;
        heap_.key = isEncoded ? numberAt(start + heap_.pick(0x88, 0x50), 8) : 0;
        heap_.freeBytes = wordAt(start + shift + heap_.pick(0xc0, 0x74)) * heap_.unit();
        for (const Address links : listAt(start + shift + heap_.pick(0x120, 0xa4))) {
            addSegment(links - heap_.pick(0x18, 0x10));
        }
        for (const Address block : listAt(start + shift + heap_.pick(0x110, 0x9c))) {
            const Range range{block, block + alignUp(wordAt(block + 4 * heap_.word), heapPageSize)};
            if (require(target_.owns(range))) {
                heap_.largeBlocks.push_back(range);
            }
        }
        return std::move(heap_);
    }

private:
    std::uint64_t numberAt(Address address, Bytes width) const {
        return target_.memory.numberAt(address, width).value_or(0);
    }
    Address wordAt(Address address) const { return numberAt(address, heap_.word); }

    bool require(bool holds) {
        heap_.isWhole = heap_.isWhole && holds;
        return holds;
    }

    bool isOwnSegment(Address segment) const {
        return numberAt(segment + heap_.unit(), 4) == segmentSignature &&
               wordAt(segment + heap_.pick(0x28, 0x18)) == heap_.start;
    }

    /// Each link must lead back, so a corrupt list cannot loop.
    std::vector<Address> listAt(Address head) {
        std::vector<Address> entries;
        for (Address previous = head, entry = wordAt(head);
             entry != head && require(entry != 0 && wordAt(entry + heap_.word) == previous) &&
             !target_.progress.cancelled();
             previous = std::exchange(entry, wordAt(entry))) {
            entries.push_back(entry);
        }
        return entries;
    }

    void addSegment(Address start) {
        const Range segment{start, wordAt(start + heap_.pick(0x48, 0x28))};
        if (!require(isOwnSegment(start) && !segment.empty() && segment.size() <= largestSegment)) {
            return;
        }
        std::vector<Range> uncommitted;
        for (const Address links : listAt(start + heap_.pick(0x60, 0x38))) {
            const Address first = wordAt(links + 2 * heap_.word);
            uncommitted.push_back({first, first + wordAt(links + 3 * heap_.word)});
        }
        const RangeSet committed = RangeSet({segment}).without(RangeSet(std::move(uncommitted)));
        require(segment.size() - committed.size() == numberAt(start + heap_.pick(0x50, 0x2c), 4) * heapPageSize);
        heap_.pieces.insert(heap_.pieces.end(), committed.ranges().begin(), committed.ranges().end());
    }

    const HeapTarget& target_;
    NtHeap heap_;
};

} // namespace

std::vector<Address> allocationStarts(const HeapTarget& target) {
    std::vector<Address> starts;
    for (const Region& region : target.capture.regions()) {
        const Address start = region.range.start;
        if (region.kind != Kind::Image && start % allocationGranularity == 0 &&
            !target.readable.within({start, start + 1}).empty()) {
            starts.push_back(start);
        }
    }
    return starts;
}

std::vector<NtHeap> findHeaps(const HeapTarget& target) {
    std::vector<NtHeap> heaps;
    for (const Address start : allocationStarts(target)) {
        for (const Bytes word : {4, 8}) {
            if (auto heap = HeaderReader(target, start, word).read()) {
                heaps.push_back(std::move(*heap));
            }
        }
    }
    return heaps;
}

} // namespace fragscope::nt

#include "tests/heap/made_windows_heaps.h"

#include "engine/model/capture_builder.h"
#include "tests/support/captures.h"

#include <cstring>

namespace fragscope::test {
namespace {

using Made = MadeWindowsHeaps;

constexpr Address secondSegment = 0x200000;
constexpr Address largeBlock = 0x300000;
constexpr Bytes slot = 64 * kibibyte;
constexpr std::uint64_t key = 0x1234'5678'9abc'def1;
constexpr std::uint64_t busy = 1;
constexpr std::uint64_t internal = 9;

class Maker {
public:
    Maker(Bytes word, bool isWindows7)
        : word_(word), unit_(2 * word), isOld_(isWindows7), shift_(isWindows7 ? word : 0) {}

    std::string make(Bytes miscount) && {
        const Address heap = Made::ntHeap;
        put(heap + pick(0x7c, 0x4c), 0x100000, 4);
        put(heap + pick(0x88, 0x50), key, 8);
        put(heap + shift_ + pick(0x98, 0x60), 0xeeffeeff, 4);
        put(heap + shift_ + pick(0xc0, 0x74), (Made::plainFree + miscount) / unit_, word_);
        link({heap + shift_ + pick(0x120, 0xa4), heap + pick(0x18, 0x10), secondSegment + pick(0x18, 0x10)});
        link({heap + shift_ + pick(0x110, 0x9c), largeBlock});
        put(largeBlock + 4 * word_, slot, word_);

        startSegment(heap);
        const Address record = addBlock(256, internal);
        addSmallBlocks(addBlock(8 * kibibyte, internal), record);
        addBlock(Made::plainFree, 0);
        endSegment(heap, 32 * kibibyte);
        startSegment(secondSegment);
        put(addBlock(64, busy), 0x6867'6665'6463'6261, 8);
        endSegment(secondSegment, 16 * kibibyte);

        put(Made::segmentHeap + unit_, 0xddeeddee, 4);
        put(Made::segmentHeap + 0x80, 16, word_);
        put(Made::segmentHeap + 0x80 + word_, Made::heldBySegmentHeap / heapPageSize, word_);
        return std::move(bytes_);
    }

private:
    Bytes pick(Bytes wide, Bytes narrow) const { return word_ == 8 ? wide : narrow; }
    void put(Address address, std::uint64_t value, Bytes width) {
        std::memcpy(&bytes_.at((address / mebibyte - 1) * slot + address % mebibyte), &value, width);
    }

    void link(const std::vector<Address>& ring) {
        for (std::size_t i = 0; i < ring.size(); ++i) {
            put(ring[i], ring[(i + 1) % ring.size()], word_);
            put(ring[(i + 1) % ring.size()] + word_, ring[i], word_);
        }
    }

    /// Returns the address after its header.
    Address addBlock(Bytes size, std::uint64_t flags) {
        const std::uint64_t front = size / unit_ | flags << 16;
        const std::uint64_t checksum = (front ^ front >> 8 ^ front >> 16) & 0xff;
        put(next_ + unit_ - 8, (front | checksum << 24 | std::exchange(previous_, size) / unit_ << 32) ^ key, 8);
        return std::exchange(next_, next_ + size) + unit_;
    }

    void startSegment(Address segment) {
        next_ = segment;
        previous_ = 0;
        put(addBlock(kibibyte, busy), 0xffeeffee, 4);
        put(segment + pick(0x28, 0x18), Made::ntHeap, word_);
        put(segment + pick(0x48, 0x28), segment + slot, word_);
    }

    void endSegment(Address segment, Bytes committed) {
        addBlock(segment + committed - 4 * unit_ - next_, busy);
        const Address links = addBlock(4 * unit_, busy) + unit_;
        link({segment + pick(0x60, 0x38), links});
        put(links + 2 * word_, segment + committed, word_);
        put(links + 3 * word_, slot - committed, word_);
        put(segment + pick(0x50, 0x2c), (slot - committed) / heapPageSize, 4);
    }

    void addSmallBlocks(Address body, Address record) {
        put(body, record, word_);
        put(body + pick(isOld_ ? 0x18 : 0x14, 0x0c), 0xf0e0d0c0, 4);
        put(record + word_, body, word_);
        put(record + (isOld_ ? pick(0x10, 0x08) : pick(0x20, 0x10)), Made::smallCount - Made::smallInUse, 2);
        put(record + (isOld_ ? pick(0x18, 0x10) : pick(0x24, 0x14)), Made::smallSize / unit_, 2);
        put(record + (isOld_ ? pick(0x1c, 0x14) : pick(0x28, 0x18)), Made::smallCount, 2);
        const Address first = body + (isOld_ ? 4 * word_ : 0x60);
        for (Bytes i = 0, bits = 0; i < Made::smallCount; ++i) {
            const bool isBusy = i % 3 == 0;
            put(first + i * Made::smallSize + unit_ - 1, isBusy ? 0x88 : 0x80, 1);
            bits = (i % 8 == 0 ? 0 : bits) | (isBusy ? 1U : 0U) << i % 8;
            if (!isOld_) {
                put(body + pick(0x30, 0x1c) + i / 8, bits, 1);
            }
        }
    }

    Bytes word_;
    Bytes unit_;
    bool isOld_;
    Bytes shift_;
    std::string bytes_ = std::string(4 * slot, '\0');
    Address next_ = 0;
    Bytes previous_ = 0;
};

} // namespace

HeapImage MadeWindowsHeaps::image(Bytes word, bool isWindows7, Bytes miscount) {
    CaptureInfo info;
    info.process.os = Os::Windows;
    info.process.bits = static_cast<int>(8 * word);
    info.limits.ceiling = 2 * gibibyte;
    CaptureBuilder builder(info);
    std::vector<DumpMemory::Piece> pieces;
    for (const Address start : {ntHeap, secondSegment, largeBlock, segmentHeap}) {
        pieces.push_back({{start, start + slot}, pieces.size() * slot});
        builder.add({.range = pieces.back().range,
                     .allocationBase = start,
                     .protection = Protection{.read = true, .write = true},
                     .state = State::Committed,
                     .kind = Kind::Private});
    }
    return {valueOf(std::move(builder).finish()), std::move(pieces), Maker(word, isWindows7).make(miscount)};
}

} // namespace fragscope::test

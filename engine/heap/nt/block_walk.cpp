#include "engine/heap/nt/block_walk.h"

#include "engine/base/byte_view.h"

#include <utility>

namespace fragscope::nt {
namespace {

constexpr std::uint64_t lowFragmentationSignature = 0xf0e0d0c0;
/// After a break, this many headers in a row must make sense.
constexpr int headersToResume = 4;

/// One internal block of the Low Fragmentation Heap, which holds small blocks of one size.
class Subsegment {
public:
    /// `state` is its record, which lies elsewhere. `body` follows the internal block's header.
    Subsegment(const NtHeap& heap, std::string_view state, std::string_view body)
        : heap_(heap), body_(body), freeCount_(field(state, 0x20, 0x10, 0x10, 0x08)),
          blockSize_(field(state, 0x24, 0x14, 0x18, 0x10) * heap.unit()), count_(field(state, 0x28, 0x18, 0x1c, 0x14)) {
    }

    Bytes blockSize() const { return blockSize_; }
    Bytes count() const { return count_; }
    Bytes freeBytes() const { return freeCount_ * blockSize_; }
    bool fits() const { return blockSize_ > 0 && freeCount_ <= count_ && count_ * blockSize_ <= body_.size(); }

    /// The body says where its first block is, but under a hidden key. Every block's header ends in a byte with the top
    /// bit set.
    std::optional<Bytes> findFirstBlock() const {
        const Bytes least = heap_.isWindows7 ? 4 * heap_.word : alignUp(bitmap() + (count_ + 7) / 8, heap_.unit());
        for (Bytes first = least; first + count_ * blockSize_ <= body_.size() && first < least + heapPageSize;
             first += heap_.unit()) {
            Bytes marked = 0;
            Bytes free = 0;
            for (; marked < count_ && (lastByteOfHeader(first, marked) & 0x80) != 0; ++marked) {
                free += isBusy(first, marked) ? 0 : 1;
            }
            if (marked == count_) {
                return free == freeCount_ ? std::optional(first) : std::nullopt;
            }
        }
        return std::nullopt;
    }

    bool isBusy(Bytes first, Bytes index) const {
        return (heap_.isWindows7 ? lastByteOfHeader(first, index) & 0x3f
                                 : byteAt(bitmap() + index / 8) >> index % 8 & 1) != 0;
    }

private:
    Bytes field(std::string_view state, Bytes in64Bits, Bytes in32Bits, Bytes inOld64Bits, Bytes inOld32Bits) const {
        const Bytes offset = heap_.isWindows7 ? heap_.pick(inOld64Bits, inOld32Bits) : heap_.pick(in64Bits, in32Bits);
        return littleEndianAt(state, offset, 2).value_or(0);
    }
    Bytes bitmap() const { return heap_.pick(0x30, 0x1c); }
    unsigned byteAt(Bytes offset) const { return static_cast<unsigned char>(body_[offset]); }
    unsigned lastByteOfHeader(Bytes first, Bytes index) const {
        return byteAt(first + index * blockSize_ + heap_.unit() - 1);
    }

    const NtHeap& heap_;
    std::string_view body_;
    Bytes freeCount_;
    Bytes blockSize_;
    Bytes count_;
};

} // namespace

std::optional<BlockWalk::Header> BlockWalk::headerAt(const NtHeap& heap, Address block, Range piece) {
    const Address own = block + heap.unit() - ownHeaderSize;
    if (!window_.show({own, own + ownHeaderSize}, piece.end)) {
        return std::nullopt;
    }
    const std::uint64_t bits = wordIn<std::uint64_t>(window_.bytesAt(own)) ^ heap.key;
    const Header header{(bits & 0xffff) * heap.unit(), (bits >> 32 & 0xffff) * heap.unit(), (bits >> 16 & 1) != 0,
                        (bits >> 16 & 8) != 0};
    // Only an encoded header has a checksum.
    const bool isSound = heap.key == 0 || ((bits ^ bits >> 8 ^ bits >> 16 ^ bits >> 24) & 0xff) == 0;
    return isSound && header.size > 0 && header.size <= piece.end - block ? std::optional(header) : std::nullopt;
}

Address BlockWalk::nextSoundHeader(const NtHeap& heap, Address broken, Range piece) {
    const auto startsAChain = [&](Address block) {
        auto header = headerAt(heap, block, piece);
        for (int left = headersToResume - 1; header && left > 0; --left) {
            block += header->size;
            const auto next = headerAt(heap, block, piece);
            header = next && next->previousSize == header->size ? next : std::nullopt;
        }
        return header.has_value();
    };
    const Range rest{broken + heap.unit(), piece.end};
    for (const Range run : target_.readable.within(rest)) {
        const Range part = run.intersection(rest);
        for (Address block = part.start; block < part.end && !target_.progress.cancelled(); block += heap.unit()) {
            if (startsAChain(block)) {
                return block;
            }
        }
    }
    return piece.end;
}

std::optional<Bytes> BlockWalk::addPiece(const NtHeap& heap, Range piece, std::size_t arena) {
    if (!writer_.open(piece, arena)) {
        return std::nullopt;
    }
    Bytes free = 0;
    bool isWhole = true;
    writer_.add({piece.start, piece.start + heap.unit() - ownHeaderSize}, BlockState::Overhead);
    // Zero where no block came before.
    Bytes previousSize = 0;
    for (Address at = piece.start; at < piece.end && !target_.progress.cancelled();) {
        const auto header = headerAt(heap, at, piece);
        if (!header || (previousSize != 0 && header->previousSize != previousSize)) {
            if (!target_.readable.within({at, at + 1}).empty()) {
                reading_.heap.breaks.push_back({at, BreakPlace::Chain});
            }
            const Address next = nextSoundHeader(heap, at, piece);
            add(heap, {std::exchange(at, next), next}, BlockState::Unread);
            previousSize = 0;
            isWhole = false;
            continue;
        }
        const Range block{at, at + header->size};
        // A segment starts with its own header. The block before an uncommitted range describes that range.
        const bool isHeaps = header->isInternal || block.end == piece.end ||
                             (at == piece.start && target_.memory.numberAt(at + heap.unit(), 4) == segmentSignature);
        if (!header->isBusy) {
            free += header->size;
        } else if (!addLowFragmentationBlocks(heap, block)) {
            addBusy(heap, block, isHeaps);
        }
        previousSize = header->size;
        at = block.end;
    }
    writer_.close();
    return isWhole ? std::optional(free) : std::nullopt;
}

void BlockWalk::addLargeBlock(const NtHeap& heap, Range range, std::size_t arena) {
    if (writer_.open(range, arena)) {
        const Range block{range.start + 8 * heap.word - ownHeaderSize, range.end};
        writer_.add({range.start, block.start}, BlockState::Overhead);
        writer_.add(block, BlockState::Live, namer_.ofSize(block.size()));
        writer_.close();
    }
}

void BlockWalk::add(const NtHeap& heap, Range block, BlockState state) {
    const Bytes shift = heap.unit() - ownHeaderSize;
    writer_.add({block.start + shift, block.end + shift}, state);
}

void BlockWalk::addBusy(const NtHeap& heap, Range block, bool isHeapsOwn) {
    const Range contents{block.start + heap.unit(), block.start + heap.unit() + KindNamer::bytesSeen};
    if (isHeapsOwn) {
        add(heap, block, BlockState::Overhead);
    } else if (window_.show(contents, contents.end)) {
        addLive(heap, block, std::span(window_.bytesAt(contents.start), contents.size()));
    } else {
        addLive(heap, block, {});
    }
}

void BlockWalk::addLive(const NtHeap& heap, Range block, std::span<const char> contents) {
    const Bytes shift = heap.unit() - ownHeaderSize;
    const bool hasContents =
        contents.size() >= KindNamer::bytesSeen && block.size() >= ownHeaderSize + KindNamer::bytesSeen;
    const auto named = hasContents ? namer_.nameFor(contents.data()) : std::nullopt;
    writer_.add({block.start + shift, block.end + shift}, BlockState::Live,
                named ? *named : namer_.ofSize(block.size()));
}

// The body has a signature, and points to a record that points back.
bool BlockWalk::addLowFragmentationBlocks(const NtHeap& heap, Range block) {
    const Address body = block.start + heap.unit();
    const Address signature = body + heap.pick(heap.isWindows7 ? 0x18 : 0x14, 0x0c);
    if (signature + 4 > block.end || !window_.show({body, signature + 4}, block.end) ||
        wordIn<std::uint32_t>(window_.bytesAt(signature)) != lowFragmentationSignature) {
        return false;
    }
    const Address record = wordIn(window_.bytesAt(body), heap.word);
    const std::string state = target_.memory.readWhilePresent({record, record + 0x30});
    if (!state.empty() && littleEndianAt(state, heap.word, heap.word) != body) {
        return false;
    }
    body_.resize(block.end - body);
    target_.copy(body, body_);
    const Subsegment subsegment(heap, state, {body_.data(), body_.size()});
    if (!subsegment.fits()) {
        add(heap, block, BlockState::Unread);
    } else if (const auto first = subsegment.findFirstBlock()) {
        add(heap, {block.start, body + *first}, BlockState::Overhead);
        const Bytes size = subsegment.blockSize();
        for (Bytes i = 0, offset = *first; i < subsegment.count(); ++i, offset += size) {
            if (subsegment.isBusy(*first, i)) {
                addLive(heap, {body + offset, body + offset + size}, std::span(body_).subspan(offset + heap.unit()));
            }
        }
        add(heap, {body + *first + subsegment.count() * size, block.end}, BlockState::Overhead);
    } else {
        add(heap, {block.start, block.end - subsegment.freeBytes()}, BlockState::Undivided);
    }
    return true;
}

} // namespace fragscope::nt

#include "engine/heap/leaks.h"

#include "engine/heap/memory_window.h"

#include <algorithm>
#include <utility>

namespace fragscope {
namespace {

/// A program may have stored a pointer in any memory that is its own, even if it has since made that read-only, as the
/// loader does with some of a module's data. Shared files are left out, since reading a device can have effects.
bool mayHoldPointers(const Capture& capture, std::size_t index) {
    const Region& region = capture.regions()[index];
    const Protection protection = region.protection.value_or(Protection());
    if (region.state != State::Committed || !protection.read || (region.ownerIsFile && region.shared)) {
        return false;
    }
    return protection.write || (region.kind == Kind::Private && region.role != Role::System) ||
           (region.kind == Kind::Image && !protection.execute && capture.counter(index, Counter::Dirty) != 0U);
}

class Marker {
public:
    Marker(const BlockTable& blocks, const HeapTarget& target, const PointerRules& rules)
        : blocks_(blocks), target_(target), rules_(rules), wordSize_(target.wordSize()), window_(target.memory),
          reached_(blocks.size()), last_(blocks.begin()) {
        std::vector<Range> heaps;
        for (auto cursor = blocks.begin(); !cursor.atEnd(); cursor.next()) {
            if (cursor->state == BlockState::Outside || cursor->state == BlockState::Undivided) {
                continue;
            }
            if (heaps.empty() || heaps.back().end != cursor->range.start) {
                heaps.push_back(cursor->range);
            }
            heaps.back().end = cursor->range.end;
        }
        heaps_ = RangeSet(std::move(heaps));
        hull_ = heaps_.hull();
    }

    std::optional<LeakSearch> run(std::size_t mostReads) {
        for (const Address value : target_.registers.value_or(std::vector<Address>())) {
            follow(value);
        }
        for (const Address value : target_.heldByKernel ? target_.heldByKernel() : std::vector<Address>()) {
            follow(value);
        }
        std::vector<Range> data;
        for (std::size_t i = 0; i < target_.capture.regions().size(); ++i) {
            if (mayHoldPointers(target_.capture, i)) {
                data.push_back(target_.capture.regions()[i].range);
            }
        }
        const RangeSet roots = RangeSet(std::move(data)).without(heaps_).without(RangeSet({rules_.allocatorState}));
        for (const Range root : roots.ranges()) {
            scan(root, root.end);
        }
        while (!waiting_.empty() && !target_.progress.cancelled()) {
            if (reads_ > mostReads) {
                return std::nullopt;
            }
            scanBlocks(std::exchange(waiting_, {}));
        }
        return LeakSearch{target_.registers.has_value(), unread_};
    }

    bool isReached(std::size_t index) const { return reached_[index]; }

private:
    // In address order, so that neighbours are copied out of the target together.
    void scanBlocks(std::vector<std::size_t> indexes) {
        constexpr std::size_t nearby = 64;
        std::ranges::sort(indexes);
        BlockTable::Cursor cursor = blocks_.atIndex(indexes.front());
        for (std::size_t i = 0; i < indexes.size(); ++i) {
            if (indexes[i] - cursor.index() > nearby) {
                cursor = blocks_.atIndex(indexes[i]);
            }
            while (cursor.index() < indexes[i]) {
                cursor.next();
            }
            const Range own{cursor->range.start + rules_.headerSize, cursor->range.end + rules_.overhang};
            // A list is followed one node at a time. Copying more than the node pays only if the next is close by.
            const std::size_t previous = std::exchange(lastScanned_, indexes[i]);
            if (previous - indexes[i] <= nearby) {
                showFromBelow(own);
            }
            const bool readsAhead =
                (i + 1 < indexes.size() && indexes[i + 1] - indexes[i] <= nearby) || indexes[i] - previous <= nearby;
            scan(own, readsAhead ? hull_.end : std::min(own.end, hull_.end));
            target_.progress.report(++scanned_, blocks_.size());
        }
    }

    /// For a list that runs towards lower addresses.
    void showFromBelow(Range block) {
        if (!window_.range().contains(block.start)) {
            window_.moveTo(alignDown(block.start, heapPageSize), block.end);
            ++reads_;
        }
    }

    /// The window may be filled with memory up to `limit`.
    void scan(Range range, Address limit) {
        unread_ += target_.missing.sizeWithin(range);
        for (const Range readable : target_.readable.within(range)) {
            const Range part = readable.intersection(range);
            for (Address at = alignUp(part.start, wordSize_);
                 at + wordSize_ <= part.end && !target_.progress.cancelled();) {
                reads_ += window_.range().contains(at) ? 0 : 1;
                if (!window_.show({at, at + wordSize_}, limit)) {
                    at = alignUp(at + 1, heapPageSize);
                    continue;
                }
                for (const Address end = std::min(part.end, window_.range().end); at + wordSize_ <= end;
                     at += wordSize_) {
                    follow(wordIn(window_.bytesAt(at), wordSize_));
                }
            }
        }
    }

    void follow(Address value) {
        if (!hull_.contains(value)) {
            return;
        }
        const Address address = value - rules_.overhang;
        if (!last_->range.contains(address)) {
            if (heaps_.within({address, address + 1}).empty()) {
                return;
            }
            last_ = blocks_.at(address);
        }
        if (isLive(last_->state) && value >= last_->range.start + rules_.headerSize && !reached_[last_.index()]) {
            reached_[last_.index()] = true;
            waiting_.push_back(last_.index());
        }
    }

    const BlockTable& blocks_;
    const HeapTarget& target_;
    const PointerRules& rules_;
    Bytes wordSize_;
    MemoryWindow window_;
    RangeSet heaps_;
    Range hull_;
    std::vector<bool> reached_;
    /// The blocks that were reached, and are still to be scanned.
    std::vector<std::size_t> waiting_;
    BlockTable::Cursor last_;
    std::size_t lastScanned_ = 0;
    std::size_t scanned_ = 0;
    std::size_t reads_ = 0;
    Bytes unread_ = 0;
};

} // namespace

std::optional<LeakSearch> markLeaks(BlockTable& blocks, const HeapTarget& target, const PointerRules& rules,
                                    const BlockTable* earlier, std::size_t mostReads) {
    Marker marker(blocks, target, rules);
    const auto search = marker.run(mostReads);
    if (!search) {
        return std::nullopt;
    }
    std::optional<BlockTable::Cursor> before = earlier ? std::optional(earlier->begin()) : std::nullopt;
    for (auto cursor = blocks.begin(); !cursor.atEnd(); cursor.next()) {
        if (cursor->state != BlockState::Live || marker.isReached(cursor.index())) {
            continue;
        }
        if (before) {
            before->seek(cursor->range.start);
        }
        if (!before || ((*before)->state == BlockState::Leaked && (*before)->range == cursor->range)) {
            blocks.setState(cursor.index(), BlockState::Leaked);
        }
    }
    return search;
}

} // namespace fragscope

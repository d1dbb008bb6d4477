#pragma once

#include "engine/base/compiler.h"
#include "engine/trace/hook/protocol.h"

#include <deque>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace fragscope {

/// A copy of what the hook sent. The target can write anything to the ring, so only the enumerations are checked.
struct Record {
    hook::Heading heading;
    std::span<const hook::Word> payload;

    /// 0 past the end, as trailing zeros are not sent.
    hook::Word word(std::size_t index) const { return index < payload.size() ? payload[index] : 0; }
    hook::Fields fields() const { return {word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7)}; }
    /// The text that follows the first `numberCount` words.
    std::string textAfter(std::size_t numberCount) const;
};

/// The only reader of a ring. It skips a record whose writer is slow to finish it, and delivers it later if it is ever
/// finished. The order stays correct, because the call that sends a record does not continue until the record is
/// finished.
class RingReader {
public:
    RingReader(hook::Ring& ring, hook::Word wordCount)
        : ring_(ring), wordCount_(wordCount), blocked_(ring.words(), wordCount_),
          isAwaited_(static_cast<std::size_t>(wordCount_)) {}

    /// Starts a batch of everything sent so far. Returns whether the batch is large enough to call the target busy.
    bool beginBatch(bool targetHasEnded);
    /// Null at the end of the batch. Until the next call, the record is valid and a thread waiting on it stays blocked.
    const Record* next() {
        if (position_ < quickEnd_) [[likely]] {
            if (const hook::Word first = wordAt(position_); hook::Heading::isAt(first, position_) && takeRecord(first))
                [[likely]] {
                return &record_;
            }
        }
        return nextSlowly();
    }

    /// Counts the events that found no room or arrived damaged, and the calls that the program abandoned.
    std::uint64_t lost() const;

private:
    // This acquire pairs with the writer's release of a heading, so that the payload is visible.
    hook::Word wordAt(hook::Word position) const {
        return std::atomic_ref(ring_.words()[position & (wordCount_ - 1)]).load(std::memory_order_acquire);
    }
    const Record* nextSlowly();
    /// Moves past the record at the position, and copies it.
    bool takeRecord(hook::Word first) {
        constexpr hook::Word prefetchDistance = 128;
        prefetch(&ring_.words()[std::min(position_ + prefetchDistance, batchEnd_) & (wordCount_ - 1)]);
        return copyRecord(std::exchange(position_, position_ + 1 + hook::Heading::payloadSizeIn(first)), first);
    }
    /// False if the record is padding or is damaged.
    bool copyRecord(hook::Word position, hook::Word first);
    bool passWord();
    void collectLateRecords();
    void giveUpOldest(hook::Word wordsToKeep);
    std::vector<bool>::reference isAwaited(hook::Word position) {
        return isAwaited_[static_cast<std::size_t>(position & (wordCount_ - 1))];
    }

    hook::Ring& ring_;
    hook::Word wordCount_;
    hook::BlockedWords blocked_;
    std::size_t blockedCount_ = 0;
    /// The positions, in order, of the words that were skipped while unfinished and may yet be written.
    std::deque<hook::Word> awaited_;
    std::vector<bool> isAwaited_;
    /// The positions of the skipped records that have been finished since.
    std::deque<hook::Word> late_;
    hook::Word position_ = 0;
    hook::Word batchEnd_ = 0;
    /// Up to here, a finished record needs nothing but copying.
    hook::Word quickEnd_ = 0;
    /// An unfinished record before this position is skipped, and no longer waited for.
    hook::Word overdueBefore_ = 0;
    bool targetHasEnded_ = false;
    /// The position at which the tail is next updated. Each update takes the tail's cache line from the writers.
    hook::Word nextRelease_ = 0;
    std::uint64_t damaged_ = 0;
    std::uint64_t unfinished_ = 0;
    Record record_;
    std::array<hook::Word, hook::Heading::longestPayload> payload_{};
};

inline bool RingReader::copyRecord(hook::Word position, hook::Word first) {
    const std::size_t size = hook::Heading::payloadSizeIn(first);
    for (std::size_t i = 0; i < size; ++i) {
        payload_[i] = wordAt(position + 1 + i);
    }
    record_ = {hook::Heading::unpacked(first), {payload_.data(), size}};
    if (record_.heading.type < hook::RecordType::Padding && indexOf(record_.heading.call) < enumCount<Call>) {
        return true;
    }
    damaged_ += record_.heading.type == hook::RecordType::Padding ? 0 : 1;
    return false;
}

} // namespace fragscope

#pragma once

#include "engine/trace/hook/protocol.h"

#include <deque>
#include <span>
#include <string>
#include <vector>

namespace fragscope {

/// A copy of what the hook sent. The target can write anything to the ring, so only the enumerations are checked.
struct Record {
    hook::Heading heading;
    std::span<const hook::Word> payload;

    /// 0 past the end, as trailing zeros are not sent.
    hook::Word word(std::size_t index) const { return index < payload.size() ? payload[index] : 0; }
    hook::Fields fields() const { return {word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7)}; }
    /// The text that follows so many numbers.
    std::string textAfter(std::size_t numberCount) const;
};

/// The one reader of a ring. It goes past a record that is slow to be finished, and hands it over late if it ever is.
/// That keeps the order true, as the call that sends a record does not go on until it is finished.
class RingReader {
public:
    /// Before the target can write to it.
    explicit RingReader(hook::Ring& ring)
        : ring_(ring), wordCount_(ring.wordCount), blocked_(ring.words(), wordCount_),
          isAwaited_(static_cast<std::size_t>(wordCount_)) {}

    /// Starts a batch of all that was sent so far. It says whether that is enough to call the target busy.
    bool beginBatch(bool targetHasEnded);
    /// Null at the end of the batch. A record is valid, and a thread that waits for it is held, until the next call.
    const Record* next();

    /// Events for which there was no room, or that came damaged, and calls that were left in the middle.
    std::uint64_t lost() const;

private:
    hook::Word wordAt(hook::Word position) const;
    /// False if it is none to hand over.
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
    /// The positions, in order, of the words that were passed unfinished and may yet be written.
    std::deque<hook::Word> awaited_;
    std::vector<bool> isAwaited_;
    /// Where those start that have been finished since.
    std::deque<hook::Word> late_;
    hook::Word position_ = 0;
    hook::Word batchEnd_ = 0;
    /// An unfinished record before this has had its time.
    hook::Word overdueBefore_ = 0;
    bool targetHasEnded_ = false;
    /// Where the tail is next moved. Each move takes its cache line from the writers.
    hook::Word nextRelease_ = 0;
    std::uint64_t damaged_ = 0;
    std::uint64_t unfinished_ = 0;
    Record record_;
    std::array<hook::Word, hook::Heading::longestPayload> payload_{};
};

} // namespace fragscope

#pragma once

#include "engine/trace/hook/protocol.h"

#include <span>
#include <string>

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

/// The one reader of a ring.
class RingReader {
public:
    /// Before the target can write to it.
    explicit RingReader(hook::Ring& ring) : ring_(ring), wordCount_(ring.wordCount) {}

    /// Starts a batch of all that was sent so far. It says whether that is enough to call the target busy.
    bool beginBatch(bool targetHasEnded);
    /// Null at the end of the batch. A record is valid, and a thread that waits for it is held, until the next call.
    const Record* next();

    /// Those that the hook could not send, and those that came damaged or unfinished.
    std::uint64_t lost() const { return ring_.lost + damaged_; }

private:
    hook::Word wordAt(hook::Word position) const;
    bool passHole();

    hook::Ring& ring_;
    hook::Word wordCount_;
    hook::Word position_ = 0;
    hook::Word batchEnd_ = 0;
    hook::Word abandonedBefore_ = 0;
    /// Where the tail is next moved. Each move takes its cache line from the writers.
    hook::Word nextRelease_ = 0;
    std::uint64_t damaged_ = 0;
    Record record_;
    std::array<hook::Word, hook::Heading::longestPayload> payload_{};
};

} // namespace fragscope

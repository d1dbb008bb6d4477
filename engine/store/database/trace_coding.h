#pragma once

#include "engine/model/trace.h"

#include <functional>

namespace fragscope {

// Events and stacks go in chunks of bytes, since as rows millions of them would take ten times the time and room.
// Numbers are LEB128 varints. The decoders throw Damage.

/// The heap's events are apart, so that a question about mappings need not read them.
enum class Stream : std::uint8_t { Mappings, Heap, Stacks };

template <>
inline constexpr std::array enumNames<Stream>{"mappings", "heap", "stacks"};

/// An event is its action with a bit for each field that differs from the chunk's last event of that action; then the
/// change in address; then those fields. Addresses, sizes and times are at most highestCeiling.
class EventEncoder {
public:
    void add(const Event& event);
    std::string_view bytes() const { return {room_.data(), size_}; }
    void startChunk();

private:
    std::vector<char> room_;
    std::size_t size_ = 0;
    std::array<Event, enumCount<Action>> last_{};
};

using EventTaker = std::function<void(const Event&)>;
void decodeEvents(std::string_view bytes, const EventTaker& takeEvent);

/// A stack is its length and its sites. Most functions have the same caller as last time, so each site that breaks
/// that rule is preceded by how many kept to it. What was last time carries over from chunk to chunk.
class StackCoder {
public:
    void encode(std::span<const SiteId> sites, std::string& bytes);
    /// Appends to `stacks`, whose sites must all be there.
    void decode(std::string_view bytes, Stacks& stacks);

private:
    /// `callee` is one more than its site, and 0 at the start of a stack.
    SiteId& callerOf(std::size_t callee);

    std::vector<SiteId> callers_;
};

} // namespace fragscope

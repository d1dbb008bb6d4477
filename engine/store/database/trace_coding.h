#pragma once

#include "engine/store/database/event_encoder.h"

#include <functional>

namespace fragscope {

// Events and stacks are stored in chunks of bytes. As rows, millions of them would take ten times the time and space.
// Numbers are LEB128 varints. The decoders throw Damage.

/// Heap events have their own stream, so that a question about mappings need not read them. Older has the blocks and
/// mappings that were read from the heap of a process that was running already. Replay it first: whenever they were
/// read, the traced events then correct it.
enum class Stream : std::uint8_t { Mappings, Heap, Stacks, Older };

template <>
inline constexpr std::array<const char*, 4> enumNames<Stream>{"mappings", "heap", "stacks", "older"};

using EventTaker = std::function<void(const Event&)>;
void decodeEvents(std::string_view bytes, const EventTaker& takeEvent);

/// An encoded stack is its length, then its sites. The coder predicts that each function has the same caller as last
/// time, and writes only the mispredicted sites, each after a count of the correct predictions before it. The
/// predictions carry over from chunk to chunk.
class StackCoder {
public:
    void encode(std::span<const SiteId> sites, std::string& bytes);
    /// Appends to `stacks`, which must already hold every site that they refer to.
    void decode(std::string_view bytes, Stacks& stacks);

private:
    /// `callee` is the callee's SiteId plus one, or 0 at the start of a stack.
    SiteId& callerOf(std::size_t callee);

    std::vector<SiteId> callers_;
};

} // namespace fragscope

#pragma once

#include "engine/trace/hook/protocol.h"

#include <span>

namespace fragscope::hook {

/// The hook's link to the tracer. It has a page of its own, which Linux clears in a forked child.
struct alignas(4096) Connection {
    std::atomic<Ring*> ring;
    /// Above the bits of `option` is a count of the connections, which tells one trace from the next.
    std::atomic<std::uint32_t> options;
};

inline constinit Connection connection{};

/// False for every option when there is no tracer.
inline bool wants(std::uint32_t option) {
    return (connection.options.load(std::memory_order_relaxed) & option) != 0;
}

/// False if the ring is of another version. `sendFirst` may send what must come before any event.
bool connect(Ring& ring, void (*sendFirst)() = nullptr);
/// Whether there is a tracer that is still running. If it has gone, the hook stops reporting.
bool stillHasTracer();
/// Tells the tracer that the hook is in place, and waits for its first capture.
void sendStart();
/// Waits for the tracer's last capture. Only the first call does anything.
void sendExit();

// Any thread may send, with no lock. A sender waits while the ring is full, unless the tracer has died or has stopped
// reading. In that case an event is counted as lost. A sender that stalls, even for good, blocks no other.

bool send(Heading heading, std::span<const Word> payload);
bool send(Heading heading, const Fields& fields);
/// Sends the numbers, then the text with a terminating NUL.
bool send(Heading heading, std::span<const Word> numbers, std::string_view text);
/// Waits until the tracer has processed everything that was sent so far.
void awaitTracer();

} // namespace fragscope::hook

#pragma once

#include "engine/base/compiler.h"
#include "engine/model/limits.h"
#include "engine/model/trace.h"
#include "engine/store/database/varint.h"

#include <utility>

namespace fragscope {
namespace event_coding {

/// These flags lie above the action's three bits. The commonest ones fit in the first byte.
namespace differs {
constexpr std::uint64_t size = 8;
constexpr std::uint64_t stack = 16;
constexpr std::uint64_t call = 32;
constexpr std::uint64_t isInferred = 64;
constexpr std::uint64_t heap = 128;
constexpr std::uint64_t thread = 256;
constexpr std::uint64_t time = 512;
} // namespace differs

constexpr std::size_t longestEvent = 8 * varint::longestVarint;

/// Encodes a difference with its sign in the lowest bit, so that a small step up or down is a small number. Both values
/// are below 2^63.
inline std::uint64_t changeFrom(std::uint64_t before, std::uint64_t now) {
    const std::uint64_t isDown = (now - before) >> 63;
    return (((now - before) ^ -isDown) + isDown) << 1 | isDown;
}

inline std::uint64_t changedBy(std::uint64_t before, std::uint64_t change) {
    return (change & 1) != 0 ? before - (change >> 1) : before + (change >> 1);
}

/// Addresses are nearly always multiples of eight, so those three bits go to the top, where zeros cost nothing.
inline std::uint64_t folded(Address address) {
    return address >> 3 | (address & 7) << 60;
}

inline Address unfolded(std::uint64_t value) {
    return (value & (highestCeiling - 1)) << 3 | (value >> 60 & 7);
}

FRAGSCOPE_ALWAYS_INLINE inline std::uint64_t rareDifferences(const Event& a, const Event& b) {
    if (a.call == b.call && a.heap == b.heap && a.thread == b.thread && a.isInferred == b.isInferred &&
        a.time == b.time) {
        return 0;
    }
    return (a.call != b.call ? differs::call : 0) | (a.isInferred != b.isInferred ? differs::isInferred : 0) |
           (a.heap != b.heap ? differs::heap : 0) | (a.thread != b.thread ? differs::thread : 0) |
           (a.time != b.time ? differs::time : 0);
}

} // namespace event_coding

/// An encoded event starts with its action and a bit for each field that differs from the chunk's last event of that
/// action. The change in address follows, then the fields that differ. Addresses, sizes and times are at most
/// highestCeiling.
class EventEncoder {
public:
    /// It is inlined, so that the fields which the caller knows to be zero cost nothing.
    void add(const Event& event);
    std::string_view bytes() const { return {room_.data(), size_}; }
    void startChunk() {
        size_ = 0;
        last_ = {};
    }

private:
    std::vector<char> room_;
    std::size_t size_ = 0;
    std::array<Event, enumCount<Action>> last_{};
};

// The fields are copied first, since the compiler must assume that each byte written may change them.
FRAGSCOPE_ALWAYS_INLINE inline void EventEncoder::add(const Event& event) {
    using namespace event_coding;
    using namespace varint;
    if (room_.size() - size_ < longestEvent) [[unlikely]] {
        room_.resize(2 * room_.size() + longestEvent);
    }
    const std::size_t action = indexOf(event.action);
    Event& last = last_[action];
    const std::uint64_t rare = rareDifferences(last, event);
    const std::uint64_t step = changeFrom(folded(std::exchange(last.address, event.address)), folded(event.address));
    const Bytes size = event.size;
    const std::uint64_t isOtherSize = std::exchange(last.size, size) != size ? 1 : 0;
    const std::uint64_t stackStep = changeFrom(std::exchange(last.stack, event.stack), event.stack);
    const std::uint64_t isOtherStack = stackStep != 0 ? 1 : 0;
    char* const start = room_.data() + size_;
    char* out =
        put(putSlowly(start, action | differs::size * isOtherSize | differs::stack * isOtherStack | rare), step);
    if ((isOtherSize | isOtherStack) != 0) {
        // These fields differ about half the time. To avoid a branch, each is always written and `out` advances only if
        // it differs.
        out += (put(out, size) - out) * static_cast<std::ptrdiff_t>(isOtherSize);
        out += (put(out, stackStep) - out) * static_cast<std::ptrdiff_t>(isOtherStack);
    }
    if (rare != 0) [[unlikely]] {
        const auto putIf = [&](std::uint64_t bit, std::uint64_t value) {
            out = (rare & bit) != 0 ? putSlowly(out, value) : out;
        };
        putIf(differs::call, indexOf(event.call));
        putIf(differs::heap, event.heap);
        putIf(differs::thread, event.thread);
        putIf(differs::time, changeFrom(last.time, event.time));
        last = event;
    }
    size_ += static_cast<std::size_t>(out - start);
}

} // namespace fragscope

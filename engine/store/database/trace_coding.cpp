#include "engine/store/database/trace_coding.h"

#include "engine/store/database/varint.h"
#include "engine/store/reader/capture_loader.h"

#include <utility>

namespace fragscope {
namespace {

using namespace varint;

constexpr std::size_t longestStack = 256;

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

constexpr std::size_t longestEvent = 8 * longestVarint;

/// Encodes a difference with its sign in the lowest bit, so that a small step up or down is a small number. Both values
/// are below 2^63.
std::uint64_t changeFrom(std::uint64_t before, std::uint64_t now) {
    const std::uint64_t isDown = (now - before) >> 63;
    return (((now - before) ^ -isDown) + isDown) << 1 | isDown;
}

std::uint64_t changedBy(std::uint64_t before, std::uint64_t change) {
    return (change & 1) != 0 ? before - (change >> 1) : before + (change >> 1);
}

/// Addresses are nearly always multiples of eight, so those three bits go to the top, where zeros cost nothing.
std::uint64_t folded(Address address) {
    return address >> 3 | (address & 7) << 60;
}

Address unfolded(std::uint64_t value) {
    return (value & (highestCeiling - 1)) << 3 | (value >> 60 & 7);
}

std::uint64_t rareDifferences(const Event& a, const Event& b) {
    if (a.call == b.call && a.heap == b.heap && a.thread == b.thread && a.isInferred == b.isInferred &&
        a.time == b.time) {
        return 0;
    }
    return (a.call != b.call ? differs::call : 0) | (a.isInferred != b.isInferred ? differs::isInferred : 0) |
           (a.heap != b.heap ? differs::heap : 0) | (a.thread != b.thread ? differs::thread : 0) |
           (a.time != b.time ? differs::time : 0);
}

} // namespace

// The fields are copied first, since the compiler must assume that each byte written may change them.
void EventEncoder::add(const Event& event) {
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

void EventEncoder::startChunk() {
    size_ = 0;
    last_ = {};
}

void decodeEvents(std::string_view bytes, const EventTaker& takeEvent) {
    std::array<Event, enumCount<Action>> last{};
    while (!bytes.empty()) {
        const std::uint64_t head = take(bytes);
        const auto has = [head](std::uint64_t bit) { return (head & bit) != 0; };
        Event& event = last[head % last.size()];
        event.action = static_cast<Action>(head % last.size());
        event.address = unfolded(changedBy(folded(event.address), take(bytes)));
        event.size = has(differs::size) ? take(bytes) : event.size;
        event.stack = has(differs::stack) ? static_cast<StackId>(changedBy(event.stack, take(bytes))) : event.stack;
        const std::uint64_t call = has(differs::call) ? take(bytes) : indexOf(event.call);
        event.isInferred = event.isInferred != has(differs::isInferred);
        event.heap = has(differs::heap) ? take(bytes) : event.heap;
        event.thread = has(differs::thread) ? static_cast<std::uint32_t>(take(bytes)) : event.thread;
        event.time = has(differs::time) ? static_cast<std::int64_t>(changedBy(event.time, take(bytes))) : event.time;
        if (call >= enumCount<Call> || event.address > highestCeiling || event.size > highestCeiling) {
            throw Damage("its trace holds an impossible event");
        }
        event.call = static_cast<Call>(call);
        takeEvent(event);
    }
}

SiteId& StackCoder::callerOf(std::size_t callee) {
    if (callee >= callers_.size()) {
        callers_.resize(2 * callee + 1);
    }
    return callers_[callee];
}

void StackCoder::encode(std::span<const SiteId> sites, std::string& bytes) {
    append(bytes, sites.size());
    std::size_t callee = 0;
    std::size_t foreseen = 0;
    for (const SiteId site : sites) {
        if (std::exchange(callerOf(callee), site) == site) {
            ++foreseen;
        } else {
            append(bytes, std::exchange(foreseen, 0));
            append(bytes, site);
        }
        callee = site + std::size_t{1};
    }
    append(bytes, foreseen);
}

void StackCoder::decode(std::string_view bytes, Stacks& stacks) {
    while (!bytes.empty()) {
        const std::uint64_t length = take(bytes);
        if (length > longestStack) {
            throw Damage("its trace holds an impossible stack");
        }
        std::size_t callee = 0;
        std::uint64_t foreseen = take(bytes);
        for (std::uint64_t i = 0; i < length; ++i) {
            const std::uint64_t site = foreseen > 0 ? callerOf(callee) : take(bytes);
            foreseen = foreseen > 0 ? foreseen - 1 : take(bytes);
            if (site >= stacks.sites.size()) {
                throw Damage("a stack in its trace has a frame that is not there");
            }
            stacks.chain.push_back(callerOf(callee) = static_cast<SiteId>(site));
            callee = site + 1;
        }
        stacks.ends.push_back(stacks.chain.size());
    }
}

} // namespace fragscope

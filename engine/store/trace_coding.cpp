#include "engine/store/trace_coding.h"

#include "engine/store/capture_loader.h"

#include <utility>

namespace fragscope {
namespace {

constexpr std::size_t longestStack = 256;

/// Above the action's three bits, with the commonest in the first byte.
namespace differs {
constexpr std::uint64_t size = 8;
constexpr std::uint64_t stack = 16;
constexpr std::uint64_t call = 32;
constexpr std::uint64_t isInferred = 64;
constexpr std::uint64_t heap = 128;
constexpr std::uint64_t thread = 256;
constexpr std::uint64_t time = 512;
} // namespace differs

constexpr std::size_t longestVarint = 10;

char* put(char* out, std::uint64_t value) {
    for (; value >= 128; value >>= 7) {
        *out++ = static_cast<char>(value | 128);
    }
    *out++ = static_cast<char>(value);
    return out;
}

void append(std::string& bytes, std::uint64_t value) {
    std::array<char, longestVarint> buffer{};
    bytes.append(buffer.data(), put(buffer.data(), value));
}

std::uint64_t take(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        value |= std::uint64_t{byte & 127U} << shift;
        if (byte < 128) {
            return value;
        }
    }
    throw Damage("a number in its trace has no end");
}

/// Small whichever way it goes, with the sign in the lowest bit. Both values are below 2^63.
std::uint64_t changeFrom(std::uint64_t before, std::uint64_t now) {
    return now < before ? (before - now) << 1 | 1 : (now - before) << 1;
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

} // namespace

void EventEncoder::add(const Event& event) {
    Event& last = last_[indexOf(event.action)];
    const std::uint64_t head =
        indexOf(event.action) | (event.size != last.size ? differs::size : 0) |
        (event.stack != last.stack ? differs::stack : 0) | (event.call != last.call ? differs::call : 0) |
        (event.isInferred != last.isInferred ? differs::isInferred : 0) |
        (event.heap != last.heap ? differs::heap : 0) | (event.thread != last.thread ? differs::thread : 0) |
        (event.time != last.time ? differs::time : 0);
    std::array<char, 8 * longestVarint> buffer;
    char* out = put(put(buffer.data(), head), changeFrom(folded(last.address), folded(event.address)));
    const auto putIf = [&](std::uint64_t bit, std::uint64_t value) { out = (head & bit) != 0 ? put(out, value) : out; };
    putIf(differs::size, event.size);
    putIf(differs::stack, changeFrom(last.stack, event.stack));
    putIf(differs::call, indexOf(event.call));
    putIf(differs::heap, event.heap);
    putIf(differs::thread, event.thread);
    putIf(differs::time, changeFrom(last.time, event.time));
    bytes_.append(buffer.data(), static_cast<std::size_t>(out - buffer.data()));
    last = event;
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

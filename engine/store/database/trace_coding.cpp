#include "engine/store/database/trace_coding.h"

#include "engine/store/database/varint.h"

#include <utility>

namespace fragscope {
namespace {

using namespace event_coding;
using namespace varint;

constexpr std::size_t longestStack = 256;

} // namespace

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

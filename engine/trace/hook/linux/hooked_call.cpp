#include "engine/trace/hook/linux/hooked_call.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/linux/originals.h"

namespace fragscope::hook {
namespace {

constinit thread_local bool isLeaving = false;

} // namespace

[[gnu::noinline]] bool HookedCall::isNestedOrCount(const void* returnAddress) {
    // An open call does not prove nesting, as that call may have been abandoned or interrupted.
    if (isInOtherAllocator(returnAddress)) {
        return true;
    }
    countThoseLeft();
    return false;
}

[[gnu::noinline]] void HookedCall::countThoseLeft() {
    Ring* const ring = connection.ring;
    const auto report = [ring](std::uint32_t change) {
        if (ring && change != 0) {
            ring->callsLeft += static_cast<std::int32_t>(change);
        }
    };
    // In this order, a jump out of here counts a call twice instead of missing it. The second report corrects for a
    // signal handler that counted meanwhile and returned.
    const std::uint32_t open = calls.open;
    const std::uint32_t counted = calls.counted;
    report(open - counted);
    report(counted - std::atomic_ref(calls.counted).exchange(open));
    sendStay();
}

void sendLeave(Obstacle obstacle, const char* path) {
    isLeaving = true;
    send({RecordType::Leave}, std::array<Word, 1>{indexOf(obstacle)}, path);
}

void sendStay() {
    if (isLeaving) {
        send({RecordType::Stay}, std::span<const Word>());
        isLeaving = false;
    }
}

} // namespace fragscope::hook

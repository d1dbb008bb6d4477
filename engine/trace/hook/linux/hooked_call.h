#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

/// Spans the part of a hooked function in which an event would be lost if the program left it, by a jump or an
/// exception out of a signal handler or by cancellation. No destructor runs then, so the thread's next call counts it.
/// That may be a handler's call, after which this one goes on and takes the count back.
class HookedCall {
public:
    explicit HookedCall(Caller from) : isNested_(calls.open != calls.counted && isNestedOrCount(from.returnAddress)) {
        ++calls.open;
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    HookedCall(const HookedCall&) = delete;
    HookedCall& operator=(const HookedCall&) = delete;
    ~HookedCall() {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const std::uint32_t open = --calls.open;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (open != calls.counted && !isNested_) [[unlikely]] {
            countThoseLeft();
        }
    }

    /// One allocator function may call another through the hook, as a calloc made of malloc does.
    bool isNested() const { return isNested_; }

    /// For the thread's calls that have not returned.
    static void countThoseLeft();

private:
    struct Calls {
        std::uint32_t open;
        /// How many of those the tracer has been told of.
        std::uint32_t counted;
    };

    /// For a call that finds another open. Unless the allocator has made it, that one is counted.
    static bool isNestedOrCount(const void* returnAddress);

    static inline constinit thread_local Calls calls{};
    bool isNested_;
};

/// Tells the tracer that the thread is about to replace the program.
void sendLeave(Obstacle obstacle, const char* path);
/// Takes that back, if it was said.
void sendStay();

} // namespace fragscope::hook

#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

/// Spans the part of a hooked function in which an event would be lost if the program abandoned the call: by a jump or
/// an exception out of a signal handler, or by cancellation. No destructor runs then, so the thread's next hooked call
/// counts the abandoned one. If that next call comes from a handler that returns, the interrupted call resumes and
/// corrects the count.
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

    /// Tells the tracer how many of this thread's hooked calls have not returned.
    static void countThoseLeft();

private:
    struct Calls {
        std::uint32_t open;
        /// How many of the open calls have been reported to the tracer.
        std::uint32_t counted;
    };

    /// For a call that starts while another is open. Returns true if the allocator made this call. Otherwise it counts
    /// the open call as abandoned.
    static bool isNestedOrCount(const void* returnAddress);

    static inline constinit thread_local Calls calls{};
    bool isNested_;
};

/// Tells the tracer that the thread is about to replace the program.
void sendLeave(Obstacle obstacle, const char* path);
/// Withdraws this thread's sendLeave(), if there was one.
void sendStay();

} // namespace fragscope::hook

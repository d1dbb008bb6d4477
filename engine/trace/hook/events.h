#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

// What the hooked functions report. Each does nothing unless the tracer wants it.

inline Word toWord(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// With its stack, unless it is the C library's own doing within free().
void noteMapping(Action action, Call call, Word address, Word size, Caller from);

void noteAllocation(Call call, const void* heap, const void* block, std::size_t size, Caller from);
/// For the heap's other actions, which have no stack.
void noteHeapAction(Action action, Call call, const void* heap, const void* block);
void noteHeapMode(const void* heap, HeapMode mode, bool isRounded);

struct FailedRequest {
    Call call = Call::Mmap;
    Word size = 0;
    Word error = 0;
    bool reserveOnly = false;
    /// It was for addresses that the program already has.
    bool isChange = false;
    /// Where it had to lie, if that was not up to the system.
    Word windowStart = 0;
    Word windowEnd = 0;
};

/// For the first from each of the first few call sites, it returns only when the tracer has taken a capture.
void noteFailure(const FailedRequest& request, Caller from);

} // namespace fragscope::hook

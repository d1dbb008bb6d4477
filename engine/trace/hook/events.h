#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

// What the hooked functions report. Each does nothing unless the tracer wants it.

inline Word toWord(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// The event includes the call stack, unless the C library changed the mapping within free().
void noteMapping(Action action, Call call, Word address, Word size, Caller from);

/// For a mapping that the hook finds in use, and cannot tell the age of.
void noteMappingFound(Call call, Word address, Word size, Caller from);
/// `change` is -1 to take back a child that did not start after all.
void countChild(int change = 1);

void noteAllocation(Call call, const void* heap, const void* block, std::size_t size, Caller from);
/// For the heap's other actions, which have no stack.
void noteHeapAction(Action action, Call call, const void* heap, const void* block);
void noteHeapMode(const void* heap, HeapMode mode, bool isRounded);

struct FailedRequest {
    Call call = Call::Mmap;
    Word size = 0;
    Word error = 0;
    bool reserveOnly = false;
    /// The request was for addresses that the program already has.
    bool isChange = false;
    /// The range in which the memory had to lie, if the system was not free to choose.
    Word windowStart = 0;
    Word windowEnd = 0;
};

/// Reports a failed request. For the first failure at each of the first few call sites, it also waits until the tracer
/// has taken a capture.
void noteFailure(const FailedRequest& request, Caller from);
/// Gives a new trace its own captures.
void forgetFailures();

} // namespace fragscope::hook

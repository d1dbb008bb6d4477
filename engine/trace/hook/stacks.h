#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

/// Unwinds, sends the stack unless it was sent before, and returns its hash. Returns 0 if it could not be sent.
Word sendStack(Caller from);

/// A key that is the same for all calls from one place, however deep a recursion above it goes. It is never 0.
Word callSiteKey(Caller from);

struct SampledStack {
    Word hash = 0;
    /// The stack is borrowed from an earlier call with the same innermost frames, at the same stack depth.
    bool isInferred = false;
};

/// Unwinds all the way for the first few calls from a place, and then for one in many.
SampledStack sampleStack(Caller from);

/// The set of keys that the tracer has been sent. It may forget a key, which only costs sending the record again.
bool wasSent(Word key);
void markSent(Word key);
/// Makes a key for wasSent() and markSent().
Word keyOf(std::span<const Word> words);
/// Call this when a module has been unloaded, as its addresses may now mean something else.
void forgetWhatWasSent();

} // namespace fragscope::hook

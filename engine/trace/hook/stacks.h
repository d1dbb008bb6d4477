#pragma once

#include "engine/trace/hook/system.h"

namespace fragscope::hook {

/// Unwinds, sends the stack unless it was sent before, and returns its hash. That is 0 if it was lost.
Word sendStack(Caller from);

/// The same for calls from one place, however deep a recursion above it goes. It is never 0.
Word callSiteKey(Caller from);

struct SampledStack {
    Word hash = 0;
    /// It is not this call's own, but that of an earlier one with the same innermost frames, at the same depth.
    bool isInferred = false;
};

/// Unwinds all the way for the first few calls from a place, and then for one in many.
SampledStack sampleStack(Caller from);

/// A set of what the tracer has been told. It may forget, which only costs telling again.
bool wasSent(Word key);
void markSent(Word key);
/// A key for it.
Word keyOf(std::span<const Word> words);
/// For when a module has gone, as addresses may now mean something else.
void forgetWhatWasSent();

} // namespace fragscope::hook

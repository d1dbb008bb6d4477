#pragma once

#include "engine/base/compiler.h"
#include "engine/trace/hook/protocol.h"

#include <span>

namespace fragscope::hook {

// What the hook needs of its system. None of it allocates, or changes errno or the last error.

/// Where a hooked function was called from.
struct Caller {
    const void* returnAddress;
    /// The frame of the hooked function, which must not have returned.
    const void* frame;
};

/// Call this in the hooked function itself. It is inlined, and so reads that function's frame.
FRAGSCOPE_ALWAYS_INLINE inline Caller caller() {
    return {FRAGSCOPE_RETURN_ADDRESS, FRAGSCOPE_FRAME_ADDRESS};
}

/// Fills in return addresses from the caller outwards, and returns how many: at least one.
std::size_t unwind(Caller from, std::span<Word> frames);
/// Makes sure that the tracer knows the modules that these addresses lie in.
void announceModulesOf(std::span<const Word> frames);

/// Whether errno or the last error means a lack of memory, and not a mistake by the caller.
bool meansNoRoom(Word error);

Word threadId();
Word microsecondsSince1970();
Word steadyMicroseconds();

void wakeTracer(Ring& ring);
void nap();
bool tracerIsAlive(const Ring& ring);

} // namespace fragscope::hook

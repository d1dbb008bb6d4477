#pragma once

#include "engine/trace/hook/protocol.h"

#include <span>

namespace fragscope::hook {

// What the hook needs of its system. None of it allocates, or changes errno or the last error.

/// Where a hooked function was called from.
struct Caller {
    const void* returnAddress;
    /// That of the hooked function, which must not have returned.
    const void* frame;
};

/// For the hooked function itself, whose frame this reads once it is inlined.
[[gnu::always_inline]] inline Caller caller() {
    return {__builtin_return_address(0), __builtin_frame_address(0)};
}

/// Fills in return addresses from the caller outwards, and returns how many: at least one.
std::size_t unwind(Caller from, std::span<Word> frames);
/// Has the tracer know the modules that these addresses lie in.
void announceModulesOf(std::span<const Word> frames);

/// Whether errno or the last error tells of a lack of room, and not of a mistake.
bool meansNoRoom(Word error);

Word threadId();
Word microsecondsSince1970();
Word steadyMicroseconds();

void wakeTracer(Ring& ring);
void nap();
bool tracerIsAlive(const Ring& ring);

} // namespace fragscope::hook

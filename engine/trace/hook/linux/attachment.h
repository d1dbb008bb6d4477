#pragma once

#include "engine/trace/hook/protocol.h"

namespace fragscope::hook {

// How a process comes by its ring: from its environment, from a tracer that joins it, or from the lobby.

/// The id of the ring's shared memory, or -1.
inline constinit int ringId = -1;
/// A child of fork has a new one.
inline constinit thread_local long knownThreadId = 0;

/// Does nothing if the environment names no ring, or one that is not meant for this process.
void attachByEnvironment();

/// Counts forks, and follows them if the tracer wants that. It may allocate.
void watchForks();

/// Null in a child of vfork, which shares all memory with its parent, and unless the tracer is running.
Ring* ringOfThisProcess();

} // namespace fragscope::hook

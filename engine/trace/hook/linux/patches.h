#pragma once

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/system.h"

namespace fragscope::hook {

// A hook that is loaded into a running program comes last in the loader's search, so no call reaches it by itself.

/// Whether the patches are in place, and may be removed.
inline constinit std::atomic<bool> mayUnpatch = false;

/// Sends the program's calls to the hook, those of modules that are loaded later too, and then connects.
void patchAndConnect(Ring& ring);
void unpatch();

/// Gives the program its old speed back once the tracer has gone. It takes the loader's lock on its list of modules.
inline void unpatchIfAbandoned() {
    if (mayUnpatch.load(std::memory_order_relaxed) && !stillHasTracer()) [[unlikely]] {
        unpatch();
    }
}

} // namespace fragscope::hook

#pragma once

namespace fragscope::hook {

/// Call this before the first event, so that a signal handler never meets an unwinder that is half set up.
void prepareUnwinder();
/// Drops all that is cached about addresses of code, because a module may have been unloaded.
void forgetModules();

} // namespace fragscope::hook

#pragma once

namespace fragscope::hook {

/// Starts a thread that calls malloc_trim(0) at this interval. It does nothing in a program that cannot have threads.
void startTrimming(int milliseconds);

} // namespace fragscope::hook

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/linux/attachment.h"
#include "engine/trace/hook/linux/glibc_heap.h"
#include "engine/trace/hook/linux/held_signals.h"
#include "engine/trace/hook/linux/hooked_call.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/hook/linux/originals.h"
#include "engine/trace/hook/linux/trimmer.h"
#include "engine/trace/hook/linux/unwind.h"

// What happens when the hook is loaded, and at exit. Nothing is ever destroyed or unloaded.
namespace fragscope::hook {
namespace {

// The environment is changed here and not in getReady(), which may be called from within setenv().
[[gnu::constructor]] void onLoad() {
    ensureReady();
    prepareUnwinder();
    if (!isInterposed) {
        return;
    }
    // The first hooked call may have come before `environ` was set.
    attachByEnvironment();
    removeHookEntries(environ);
    watchForks();
    if (numberIn(environ, "FRAGSCOPE_LOW_FRAG=") > 0) {
        setLowFrag(true);
    }
    if (const int milliseconds = numberIn(environ, "FRAGSCOPE_TRIM_MS="); milliseconds > 0) {
        startTrimming(milliseconds);
    }
    sendStart();
}

[[gnu::destructor]] void onExit() {
    if (ringOfThisProcess()) {
        HookedCall::countThoseLeft();
        sendExit();
    }
}

} // namespace

// The first call comes while the program still has one thread, or before any call is sent to the hook.
void getReady() {
    const HeldSignals held;
    const KeptErrno kept;
    findOriginals();
    isReady = true;
    detectGlibc();
    if (isInterposed) {
        attachByEnvironment();
    }
}

} // namespace fragscope::hook

using namespace fragscope::hook;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

// Shells exit through these functions, which run no destructors.
void _exit(int status) {
    ensureReady();
    onExit();
    original.exitAtOnce(status);
    __builtin_unreachable();
}

void _Exit(int status) noexcept {
    _exit(status);
}

// AddressSanitizer would refuse to run after another preloaded library. A program's own definition overrides this one.
const char* __asan_default_options() {
    return "verify_asan_link_order=0";
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

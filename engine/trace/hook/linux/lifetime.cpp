#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/linux/glibc_heap.h"
#include "engine/trace/hook/linux/held_signals.h"
#include "engine/trace/hook/linux/hooked_call.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/hook/linux/originals.h"

#include <alloca.h>
#include <fcntl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unwind.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>

// Attaching to the tracer, and what happens at fork, exec and exit. Nothing here is ever destroyed or unloaded.
namespace fragscope::hook {
namespace {

constinit int ringId = -1;
constinit pid_t tracedPid = 0;

void attach() {
    ringId = HookEntries::ringIdIn(environ);
    void* const shared = ringId < 0 ? MAP_FAILED : ::shmat(ringId, nullptr, 0);
    if (shared == MAP_FAILED) {
        return;
    }
    Ring& ring = *static_cast<Ring*>(shared);
    // A program that could not be hooked passes the environment entries on to its children, which must not attach.
    if (!tracerIsAlive(ring) || !connect(ring)) {
        ::shmdt(shared);
        return;
    }
    tracedPid = ::getpid();
    // These keep a child from being traced. Unlike a fork handler, they also work for a raw clone.
    ::madvise(&connection, sizeof(connection), MADV_WIPEONFORK);
    ::madvise(shared, Ring::sizeFor(ring.wordCount), MADV_DONTFORK);
    setLowFrag(wants(option::lowFrag));
}

/// A child of vfork shares all memory with its parent, so only the pid distinguishes them.
Ring* ringOfThisProcess() {
    return ::getpid() == tracedPid ? connection.ring.load() : nullptr;
}

// The environment is changed here and not in getReady(), which may be called from within setenv().
[[gnu::constructor]] void onLoad() {
    ready();
    // The first hooked call may have come before `environ` was set.
    if (ringId < 0) {
        attach();
    }
    HookEntries::removeFrom(environ);
    // Initialize the unwinder now. Its first use takes a lock, on which an interrupting signal handler would deadlock.
    ::_Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
    sendStart();
}

[[gnu::destructor]] void onExit() {
    if (ringOfThisProcess()) {
        HookedCall::countThoseLeft();
        sendExit();
    }
}

// inspectProgram() opens files. A jump out of a signal handler would leak them, and opening is a cancellation point.
Obstacle obstacleTo(const char* path, const Ring& ring) {
    const HeldSignals held;
    int cancelState = 0;
    ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState);
    const Obstacle obstacle = inspectProgram(path, ring.folder.data()).obstacle;
    ::pthread_setcancelstate(cancelState, nullptr);
    return obstacle;
}

/// Launch scripts end in an exec, so the hook follows it, though it does not follow a fork. `callOriginal` takes the
/// environment.
template <typename Original>
int replaceProgram(const char* path, char* const* environment, const Original& callOriginal) {
    ready();
    const Ring* const ring = ringOfThisProcess();
    if (!ring || !tracerIsAlive(*ring) || ::access(path, X_OK) != 0) {
        return callOriginal(environment);
    }
    static constinit HookEntries entries;
    const Obstacle obstacle = obstacleTo(path, *ring);
    if (obstacle == Obstacle::None && entries.fill(environment, ring->folder.data(), ringId)) {
        std::size_t count = 0;
        while (environment && environment[count]) {
            ++count;
        }
        auto** const longer = static_cast<char**>(alloca((count + HookEntries::count + 1) * sizeof(char*)));
        *std::ranges::copy(entries.all(), std::copy_n(environment, count, longer)).out = nullptr;
        environment = longer;
    }
    const HookedCall scope(caller());
    sendLeave(obstacle, path);
    const int result = callOriginal(environment);
    sendStay();
    return result;
}

int replaceProgram(const char* name, bool searches, char* const* arguments, char* const* environment) {
    static constinit Path found{};
    const bool isFound = searches && ringOfThisProcess() != nullptr && findProgram(name, found);
    return replaceProgram(isFound ? found.data() : name, environment, [=](char* const* given) {
        return (searches ? original.execvpe : original.execve)(name, arguments, given);
    });
}

enum class ListForm : std::uint8_t { Plain, Searching, WithEnvironment };

int replaceProgram(const char* name, ListForm form, const char* first, std::va_list rest) {
    std::va_list counted;
    va_copy(counted, rest);
    std::size_t count = 1;
    for (const char* word = first; word; word = va_arg(counted, const char*)) {
        ++count;
    }
    va_end(counted);
    auto** const arguments = static_cast<char**>(alloca(count * sizeof(char*)));
    arguments[0] = const_cast<char*>(first);
    for (std::size_t i = 1; i < count; ++i) {
        arguments[i] = va_arg(rest, char*);
    }
    return replaceProgram(name, form == ListForm::Searching, arguments,
                          form == ListForm::WithEnvironment ? va_arg(rest, char**) : environ);
}

} // namespace

// The first call comes while the program still has one thread.
bool getReady() {
    static constinit bool isUnderWay = false;
    if (isUnderWay) {
        return false;
    }
    const HeldSignals held;
    isUnderWay = true;
    const KeptErrno kept;
    findOriginals();
    detectGlibc();
    isReady = true;
    attach();
    return true;
}

} // namespace fragscope::hook

using namespace fragscope::hook;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,modernize-avoid-variadic-functions)
extern "C" {

// Shells exit through these functions, which run no destructors.
void _exit(int status) {
    ready();
    onExit();
    original.exitAtOnce(status);
    __builtin_unreachable();
}

void _Exit(int status) noexcept {
    _exit(status);
}

int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
    return replaceProgram(path, false, arguments, environment);
}

int execv(const char* path, char* const* arguments) noexcept {
    return replaceProgram(path, false, arguments, environ);
}

int execvpe(const char* name, char* const* arguments, char* const* environment) noexcept {
    return replaceProgram(name, true, arguments, environment);
}

int execvp(const char* name, char* const* arguments) noexcept {
    return replaceProgram(name, true, arguments, environ);
}

int execveat(int folder, const char* name, char* const* arguments, char* const* environment, int flags) noexcept {
    Path path;
    const bool isRelative = *name != '/' && folder != AT_FDCWD;
    std::snprintf(path.data(), path.size(), "/proc/self/fd/%d%s%s", folder, *name == '\0' ? "" : "/", name);
    return replaceProgram(isRelative ? path.data() : name, environment, [=](char* const* given) {
        return static_cast<int>(::syscall(SYS_execveat, folder, name, arguments, given, flags));
    });
}

int fexecve(int file, char* const* arguments, char* const* environment) noexcept {
    return execveat(file, "", arguments, environment, AT_EMPTY_PATH);
}

// AddressSanitizer would refuse to run after another preloaded library. A program's own definition overrides this one.
const char* __asan_default_options() {
    return "verify_asan_link_order=0";
}

int execl(const char* path, const char* first, ...) noexcept {
    std::va_list rest;
    va_start(rest, first);
    const int result = replaceProgram(path, ListForm::Plain, first, rest);
    va_end(rest);
    return result;
}

int execlp(const char* name, const char* first, ...) noexcept {
    std::va_list rest;
    va_start(rest, first);
    const int result = replaceProgram(name, ListForm::Searching, first, rest);
    va_end(rest);
    return result;
}

int execle(const char* path, const char* first, ...) noexcept {
    std::va_list rest;
    va_start(rest, first);
    const int result = replaceProgram(path, ListForm::WithEnvironment, first, rest);
    va_end(rest);
    return result;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,modernize-avoid-variadic-functions)

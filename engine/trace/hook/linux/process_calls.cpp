#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/attachment.h"
#include "engine/trace/hook/linux/held_signals.h"
#include "engine/trace/hook/linux/hooked_call.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/hook/linux/originals.h"

#include <alloca.h>
#include <fcntl.h>

#include <cerrno>
#include <cstdarg>

// The functions that start a child or another program.
namespace fragscope::hook {
namespace {

// inspectProgram() opens files. A jump out of a signal handler would leak them, and opening is a cancellation point.
Obstacle obstacleTo(const char* path, const Ring& ring) {
    const HeldSignals held;
    int cancelState = 0;
    ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState);
    const Obstacle obstacle = inspectProgram(path, ring.folder.data()).obstacle;
    ::pthread_setcancelstate(cancelState, nullptr);
    return obstacle;
}

/// Calls `start` with an environment that leads a program to the shared memory `id`.
template <typename Starter>
int startHooked(char* const* environment, const Ring& ring, int id, const Starter& start) {
    auto** const room =
        static_cast<char**>(alloca(roomForHookEntries(environment, ring.folder.data()) * sizeof(char*)));
    return start(withHookEntries(room, environment, ring.folder.data(), id));
}

/// `start` takes the environment, and returns 0 or not at all if the child starts.
template <typename Starter>
int startChild(const char* path, char* const* environment, const Starter& start) {
    const Ring* const ring = connection.ring;
    const bool isFollowed = wants(option::children) && stillHasTracer() && obstacleTo(path, *ring) == Obstacle::None;
    countChild();
    const int result = isFollowed ? startHooked(environment, *ring, ring->lobbyId, start) : start(environment);
    countChild(result == 0 ? 0 : -1);
    return result;
}

/// Launch scripts end in an exec, so the hook always follows it. `callOriginal` takes the environment.
template <typename Original>
int replaceProgram(const char* path, char* const* environment, const Original& callOriginal) {
    ensureReady();
    if (!stillHasTracer() || ::access(path, X_OK) != 0) {
        return callOriginal(environment);
    }
    const Ring* const ring = ringOfThisProcess();
    if (!ring) {
        // This is a child of vfork, which no fork handler has seen.
        return startChild(path, environment, callOriginal);
    }
    const Obstacle obstacle = obstacleTo(path, *ring);
    const HookedCall scope(caller());
    sendLeave(obstacle, path);
    const int result =
        obstacle == Obstacle::None ? startHooked(environment, *ring, ringId, callOriginal) : callOriginal(environment);
    sendStay();
    return result;
}

const char* pathOf(const char* name, bool searches, Path& found) {
    return searches && connection.ring != nullptr && findProgram(name, found) ? found.data() : name;
}

int replaceProgram(const char* name, bool searches, char* const* arguments, char* const* environment) {
    Path found;
    return replaceProgram(pathOf(name, searches, found), environment, [=](char* const* given) {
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

/// Other errors, such as a program that does not exist, are not about memory or limits.
int noteIfRefused(Call call, int error, Caller from) {
    if (error == EAGAIN || error == ENOMEM) {
        noteFailure({call, 0, static_cast<Word>(error)}, from);
    }
    return error;
}

int spawn(bool searches, pid_t* child, const char* name, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
    ensureReady();
    Path found;
    return startChild(pathOf(name, searches, found), environment, [=](char* const* given) {
        return (searches ? original.spawnFromPath : original.spawn)(child, name, actions, attributes, arguments, given);
    });
}

} // namespace
} // namespace fragscope::hook

using fragscope::Call;
using namespace fragscope::hook;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,modernize-avoid-variadic-functions)
extern "C" {

// The fork handlers count the child and follow it, since they also run for glibc's own forks, as in daemon().
pid_t fork() noexcept {
    ensureReady();
    const pid_t child = original.fork();
    if (child < 0) {
        countChild(-1);
        noteIfRefused(Call::Fork, errno, caller());
    }
    return child;
}

int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
    return noteIfRefused(Call::Spawn, spawn(false, child, path, actions, attributes, arguments, environment), caller());
}

int posix_spawnp(pid_t* child, const char* name, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
    return noteIfRefused(Call::Spawn, spawn(true, child, name, actions, attributes, arguments, environment), caller());
}

// These two start their shell where no hook can reach, so it can only be counted.
int system(const char* command) {
    ensureReady();
    countChild();
    return original.system(command);
}

std::FILE* popen(const char* command, const char* mode) {
    ensureReady();
    countChild();
    return original.popen(command, mode);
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

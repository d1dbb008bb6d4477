#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/linux/glibc_heap.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/hook/linux/originals.h"

#include <alloca.h>
#include <sys/shm.h>

#include <algorithm>
#include <cstdarg>

// Attaching to the tracer, and what happens at fork, exec and exit. Nothing here is ever destroyed or unloaded.
namespace fragscope::hook {
namespace {

constinit int ringId = -1;
constinit pid_t tracedPid = 0;

void attach() {
    char** const entries = HookEntries::findIn(environ);
    if (!entries) {
        return;
    }
    ringId = HookEntries::ringIdIn(entries);
    void* const shared = ::shmat(ringId, nullptr, 0);
    if (shared == MAP_FAILED) {
        return;
    }
    Ring& ring = *static_cast<Ring*>(shared);
    // A program that could not be hooked leaves the entries to its children.
    if (!tracerIsAlive(ring) || !connect(ring)) {
        ::shmdt(shared);
        return;
    }
    tracedPid = ::getpid();
    // Unlike a fork handler, these hold for a bare clone too.
    ::madvise(&connection, sizeof(connection), MADV_WIPEONFORK);
    ::madvise(shared, sizeof(Ring) + static_cast<std::size_t>(ring.wordCount) * sizeof(Word), MADV_DONTFORK);
    setLowFrag(wants(option::lowFrag));
}

/// A child of vfork shares all memory, and has only its pid to tell it apart.
Ring* ringOfThisProcess() {
    return ::getpid() == tracedPid ? connection.ring.load() : nullptr;
}

// The environment is changed here and not in getReady(), which may be called from within setenv().
[[gnu::constructor]] void onLoad() {
    ready();
    if (char** entry = HookEntries::findIn(environ)) {
        while ((*entry = entry[HookEntries::count]) != nullptr) {
            ++entry;
        }
    }
    sendStart();
}

[[gnu::destructor]] void onExit() {
    if (ringOfThisProcess()) {
        sendExit();
    }
}

/// Null unless the program that is about to replace this one is to be hooked in its turn.
HookEntries* entriesFor(const char* path, char* const* environment) {
    static constinit HookEntries entries;
    const Ring* const ring = ringOfThisProcess();
    if (!ring || !tracerIsAlive(*ring) || ::access(path, X_OK) != 0) {
        return nullptr;
    }
    if (const Obstacle obstacle = inspectProgram(path, ring->folder.data()).obstacle; obstacle != Obstacle::None) {
        send({RecordType::Leave}, std::array<Word, 1>{indexOf(obstacle)}, path);
        return nullptr;
    }
    return entries.fill(environment, ring->folder.data(), ringId) ? &entries : nullptr;
}

/// Launch scripts end in an exec, so the hook follows it, though it does not follow a fork.
int replaceProgram(const char* name, bool searches, char* const* arguments, char* const* environment) {
    ready();
    static constinit Path found{};
    const bool isFound = searches && ringOfThisProcess() != nullptr && findProgram(name, found);
    HookEntries* const entries = entriesFor(isFound ? found.data() : name, environment);
    if (entries) {
        std::size_t count = 0;
        while (environment && environment[count]) {
            ++count;
        }
        auto** const longer = static_cast<char**>(alloca((count + HookEntries::count + 1) * sizeof(char*)));
        *std::ranges::copy(entries->all(), std::copy_n(environment, count, longer)).out = nullptr;
        environment = longer;
    }
    return (searches ? original.execvpe : original.execve)(name, arguments, environment);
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

// Shells end with these, which run no destructor.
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

#include "engine/trace/hook/linux/attachment.h"

#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/glibc_heap.h"
#include "engine/trace/hook/linux/held_signals.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/hook/linux/modules.h"
#include "engine/trace/hook/linux/originals.h"
#include "engine/trace/hook/linux/patches.h"
#include "engine/trace/hook/linux/unwind.h"

#include <sys/shm.h>
#include <sys/stat.h>

#include <utility>

// NOLINTBEGIN(readability-identifier-naming): glibc's names
extern "C" [[gnu::weak]] int __register_atfork(void (*before)(), void (*inParent)(), void (*inChild)(), void* module);
extern "C" [[gnu::weak]] char __libc_single_threaded;
// NOLINTEND(readability-identifier-naming)

namespace fragscope::hook {
namespace {

/// Null unless children are followed. A fork inherits it, so a child that has changed its user can still ask.
constinit Ring* lobby = nullptr;
constinit pid_t tracedPid = 0;

Ring* mapRing(int id, Ring* over = nullptr) {
    void* const shared = id < 0 ? MAP_FAILED : ::shmat(id, over, over ? SHM_REMAP : 0);
    return shared == MAP_FAILED ? nullptr : static_cast<Ring*>(shared);
}

void prepare(Ring& ring, int id) {
    ringId = id;
    tracedPid = ::getpid();
    ring.targetPid = static_cast<std::uint32_t>(tracedPid);
    // Unlike a fork handler, these also work for a raw clone. Before Linux 4.14, such a child shares the ring.
    if (::madvise(&connection, sizeof(connection), MADV_WIPEONFORK) == 0) {
        ::madvise(&ring, Ring::sizeFor(ring.wordCount), MADV_DONTFORK);
    }
    if ((ring.options & option::children) != 0 && (lobby == nullptr || lobby->lobbyId != ring.lobbyId)) {
        lobby = mapRing(ring.lobbyId, lobby);
    }
    detectGlibc();
}

void attach(Ring& ring, int id) {
    prepare(ring, id);
    connect(ring);
    setLowFrag(wants(option::lowFrag));
}

/// Makes the memory for a ring, and waits for the tracer to lay the ring out in it.
void askInLobby(bool isFork) {
    if (lobby == nullptr || !tracerIsAlive(*lobby)) {
        return;
    }
    const int id = ::shmget(IPC_PRIVATE, Ring::sizeFor(lobby->wordCount), IPC_CREAT | S_IRUSR | S_IWUSR);
    Ring* const ring = mapRing(id);
    ::shmctl(id, IPC_RMID, nullptr);
    if (!ring) {
        return;
    }
    const auto takes =
        [arrival = std::bit_cast<Word>(Arrival{id, static_cast<std::uint16_t>(isFork)})](std::atomic<Word>& slot) {
            Word empty = 0;
            return slot.compare_exchange_strong(empty, arrival);
        };
    const Word end = steadyMicroseconds() + lobby->patienceMicroseconds;
    for (bool isPosted = false; !tracerIsAlive(*ring); nap()) {
        isPosted = isPosted || std::ranges::any_of(lobby->arrivals, takes);
        if (!tracerIsAlive(*lobby) || steadyMicroseconds() > end) {
            ::shmdt(ring);
            return;
        }
        wakeTracer(*lobby);
    }
    attach(*ring, id);
}

void beforeFork() {
    countChild();
    pauseModuleWalks();
}

void inChildOfFork() {
    const KeptErrno kept;
    const HeldSignals held;
    resumeModuleWalks(true);
    connection.options = 0;
    connection.ring = nullptr;
    knownThreadId = 0;
    // Another thread of the parent may have held the lock that unpatching takes.
    mayUnpatch = mayUnpatch && &__libc_single_threaded != nullptr && __libc_single_threaded != 0;
    askInLobby(true);
}

} // namespace

void watchForks() {
    static constinit bool isWatching = false;
    if (connection.ring == nullptr || std::exchange(isWatching, true)) {
        return;
    }
    const auto inParent = [] { resumeModuleWalks(false); };
    // glibc's pthread_atfork is not in its shared library, and musl has only that.
    if (&::__register_atfork != nullptr) {
        ::__register_atfork(beforeFork, inParent, inChildOfFork, nullptr);
    } else if (void* const found = findOriginal("pthread_atfork")) {
        reinterpret_cast<int (*)(void (*)(), void (*)(), void (*)())>(found)(beforeFork, inParent, inChildOfFork);
    }
}

void attachByEnvironment() {
    static constinit bool wasTried = false;
    const int id = ringIdIn(environ);
    Ring* const ring = id < 0 || std::exchange(wasTried, true) ? nullptr : mapRing(id);
    if (!ring) {
        return;
    }
    // A program that could not be hooked passes the environment on to its children, whose ring this is not.
    const bool isUsable = ring->version == protocolVersion && tracerIsAlive(*ring);
    const bool isOurs = ring->targetPid == 0 ? std::cmp_equal(::getppid(), ring->tracerPid.load())
                                             : std::cmp_equal(::getpid(), ring->targetPid.load());
    if (isUsable && isOurs) {
        attach(*ring, id);
        return;
    }
    lobby = isUsable && (ring->options & option::children) != 0 ? mapRing(ring->lobbyId) : nullptr;
    ::shmdt(ring);
    askInLobby(false);
}

Ring* ringOfThisProcess() {
    return ::getpid() == tracedPid && stillHasTracer() ? connection.ring.load() : nullptr;
}

} // namespace fragscope::hook

// The tracer makes a thread of the program call this. It must not sleep: that thread may have a sleep of its own to
// resume, whose state the kernel would overwrite.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): looked up by name
extern "C" void fragscope_join(int id) {
    using namespace fragscope::hook;
    Ring* ring = mapRing(id);
    if (!ring) {
        return;
    }
    if (ring->version != protocolVersion || stillHasTracer()) {
        ring->answer = Answer::Refused;
        ::shmdt(ring);
        return;
    }
    // A thread may still be writing to the last ring, so that is never unmapped. The new one takes its place.
    if (Ring* const last = connection.ring; last && last->wordCount == ring->wordCount && mapRing(id, last)) {
        ::shmdt(std::exchange(ring, last));
    }
    forgetModules();
    prepare(*ring, id);
    patchAndConnect(*ring);
    setLowFrag(roundsRequests);
    watchForks();
}

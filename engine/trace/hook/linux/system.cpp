#include "engine/trace/hook/system.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/find_object.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/stacks.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <ctime>
#include <utility>

namespace fragscope::hook {
namespace {

Word microsecondsOf(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<Word>(time.tv_sec) * 1'000'000 + static_cast<Word>(time.tv_nsec) / 1000;
}

// Not inlined, so that its buffer is on the stack only when it is needed.
[[gnu::noinline]] bool sendModule(const dl_find_object& found) {
    const KeptErrno kept;
    const link_map& module = *found.dlfo_link_map;
    const bool isProgram = *module.l_name == '\0';
    std::array<char, longestPath> resolved{};
    const char* path = module.l_name;
    if (isProgram) {
        path = ::readlink("/proc/self/exe", resolved.data(), resolved.size() - 1) > 0 ? resolved.data() : "";
    } else if (*path != '/' && ::access(path, F_OK) == 0 && ::getcwd(resolved.data(), resolved.size() - 1)) {
        std::strcat(resolved.data(), "/");
        path = std::strncat(resolved.data(), path, resolved.size() - 1 - std::strlen(resolved.data()));
    }
    return send({.type = RecordType::Module, .flag = isProgram},
                std::array<Word, 3>{toWord(found.dlfo_map_start), toWord(found.dlfo_map_end), module.l_addr}, path);
}

} // namespace

// Modules are looked up when a new stack is sent. That avoids wrapping dlopen, which would change where it searches.
void announceModulesOf(std::span<const Word> frames) {
    dl_find_object found{};
    for (const Word address : frames) {
        const bool isInLast = toWord(found.dlfo_map_start) <= address && address < toWord(found.dlfo_map_end);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (isInLast || ::_dl_find_object(reinterpret_cast<void*>(address - 1), &found) != 0) {
            continue;
        }
        if (const Word key = keyOf(std::array{toWord(found.dlfo_map_start)}); !wasSent(key) && sendModule(found)) {
            markSent(key);
        }
    }
}

bool meansNoRoom(Word error) {
    return error == ENOMEM || error == EAGAIN;
}

Word threadId() {
    static constinit thread_local pid_t known = 0;
    return static_cast<Word>(known != 0 ? known : known = ::gettid());
}

Word microsecondsSince1970() {
    return microsecondsOf(CLOCK_REALTIME);
}

Word steadyMicroseconds() {
    return microsecondsOf(CLOCK_MONOTONIC);
}

void wakeTracer(Ring& ring) {
    if (ring.readerIsIdle.exchange(0) != 0) {
        const KeptErrno kept;
        ::syscall(SYS_futex, &ring.readerIsIdle, FUTEX_WAKE, 1);
    }
}

// A raw system call, as glibc's nanosleep would let a thread be cancelled inside malloc.
void nap() {
    const KeptErrno kept;
    const timespec length{0, 100'000};
    ::syscall(SYS_nanosleep, &length, nullptr);
}

bool tracerIsAlive(const Ring& ring) {
    return std::cmp_equal(::getppid(), ring.tracerPid.load());
}

} // namespace fragscope::hook

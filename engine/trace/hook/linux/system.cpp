#include "engine/trace/hook/system.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/attachment.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/linux/modules.h"
#include "engine/trace/hook/stacks.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <ctime>

namespace fragscope::hook {
namespace {

Word microsecondsOf(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<Word>(time.tv_sec) * 1'000'000 + static_cast<Word>(time.tv_nsec) / 1000;
}

// Not inlined, so that its buffer is on the stack only when it is needed.
[[gnu::noinline]] bool sendModule(const ModulePlace& module) {
    const KeptErrno kept;
    const bool isProgram = *module.name == '\0';
    std::array<char, longestPath> resolved{};
    const char* path = module.name;
    if (isProgram) {
        path = ::readlink("/proc/self/exe", resolved.data(), resolved.size() - 1) > 0 ? resolved.data() : "";
    } else if (*path != '/' && ::access(path, F_OK) == 0 && ::getcwd(resolved.data(), resolved.size() - 1)) {
        std::strcat(resolved.data(), "/");
        path = std::strncat(resolved.data(), path, resolved.size() - 1 - std::strlen(resolved.data()));
    }
    return send({.type = RecordType::Module, .flag = isProgram},
                std::array<Word, 3>{module.start, module.end, module.bias}, path);
}

} // namespace

// Modules are looked up when a new stack is sent. That avoids wrapping dlopen, which would change where it searches.
void announceModulesOf(std::span<const Word> frames) {
    ModulePlace module;
    for (const Word address : frames) {
        if (module.start <= address && address < module.end) {
            continue;
        }
        module = moduleAt(LoadedModule::at<void>(static_cast<std::uintptr_t>(address - 1)));
        if (const Word key = keyOf(std::array<Word, 1>{module.start});
            module.start != 0 && !wasSent(key) && sendModule(module)) {
            markSent(key);
        }
    }
}

bool meansNoRoom(Word error) {
    return error == ENOMEM || error == EAGAIN;
}

Word threadId() {
    return static_cast<Word>(knownThreadId != 0 ? knownThreadId : knownThreadId = ::syscall(SYS_gettid));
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
    return (ring.pulse.load(std::memory_order_acquire) & FUTEX_TID_MASK) != 0 &&
           ring.tracerPid.load(std::memory_order_relaxed) != 0;
}

} // namespace fragscope::hook

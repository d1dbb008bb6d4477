// Preloaded or linked in, it refuses /proc/PID/mem and nothing else, as Yama does for a process that is not the
// reader's child.

#include "tests/targets/deny_memory.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

std::atomic<bool> deniesMemory = FRAGSCOPE_DENIES_AT_START != 0;

extern "C" int openat(int folder, const char* path, int flags, unsigned mode) {
    if (deniesMemory && std::string_view(path) == "mem") {
        errno = EACCES;
        return -1;
    }
    return static_cast<int>(::syscall(SYS_openat, folder, path, flags, mode));
}

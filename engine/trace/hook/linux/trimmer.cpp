#include "engine/trace/hook/linux/trimmer.h"

#include "engine/trace/hook/linux/held_signals.h"
#include "engine/trace/hook/linux/originals.h"

#include <fcntl.h>

#include <cstring>
#include <ctime>

// musl has none.
#pragma weak malloc_trim

namespace fragscope::hook {
namespace {

constinit timespec interval{};

/// A program whose first thread has called pthread_exit ends with its last thread, so this one must not outlive them.
bool isLastThread() {
    std::array<char, 4096> status{};
    const int file = ::open64("/proc/self/status", O_RDONLY | O_CLOEXEC);
    const bool isRead = ::read(file, status.data(), status.size() - 1) > 0;
    ::close(file);
    return isRead && std::strstr(status.data(), "\nState:\tZ") != nullptr &&
           std::strstr(status.data(), "\nThreads:\t2\n") != nullptr;
}

void* trimForEver(void* /*argument*/) {
    while (::nanosleep(&interval, nullptr) != 0 || !isLastThread()) {
        ::malloc_trim(0);
    }
    return nullptr;
}

} // namespace

void startTrimming(int milliseconds) {
    interval = {milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
    // The thread inherits the mask, and so never takes one of the program's signals.
    const HeldSignals held;
    if (pthread_t thread{}; original.pthreadCreate != nullptr && &::malloc_trim != nullptr) {
        original.pthreadCreate(&thread, nullptr, trimForEver, nullptr);
    }
}

} // namespace fragscope::hook

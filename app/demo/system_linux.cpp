#include "app/demo/system.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace fragscope::demo {
namespace {

int protectionFor(Access access) {
    return (access == Access::None ? PROT_NONE : PROT_READ) | (access == Access::ReadWrite ? PROT_WRITE : 0);
}

void check(int result, const char* call) {
    if (result != 0) {
        throw std::system_error(errno, std::generic_category(), call);
    }
}

} // namespace

std::size_t pageSize() {
    return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

Gap largestGap() {
    Gap largest;
    std::ifstream maps("/proc/self/maps");
    std::uintptr_t previousEnd = 0;
    for (std::string line; std::getline(maps, line) && !line.ends_with("[vsyscall]");) {
        const auto start = static_cast<std::uintptr_t>(std::stoull(line, nullptr, 16));
        largest = start - previousEnd > largest.size ? Gap{previousEnd, start - previousEnd} : largest;
        previousEnd = static_cast<std::uintptr_t>(std::stoull(line.substr(line.find('-') + 1), nullptr, 16));
    }
    return largest;
}

Block tryAllocate(std::size_t size, Access access) {
    void* const start =
        ::mmap(nullptr, size, protectionFor(access), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? Block() : Block(static_cast<std::byte*>(start), size);
}

bool tryReservePageAt(std::uintptr_t address) {
    void* const wanted = reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr): that is the request
    return ::mmap(wanted, pageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == wanted;
}

bool tryLeakStack() {
    static std::atomic<pid_t> threadId;
    threadId = 0;
    const auto tellId = [](void*) -> void* {
        threadId = static_cast<pid_t>(::syscall(SYS_gettid));
        return nullptr;
    };
    if (pthread_t thread{}; ::pthread_create(&thread, nullptr, tellId, nullptr) != 0) {
        return false;
    }
    // Joining would release the stack, so poll the kernel until the thread has ended.
    while (threadId == 0 || ::syscall(SYS_tgkill, ::getpid(), threadId.load(), 0) == 0) {
        ::usleep(20);
    }
    return true;
}

void release(Block block) {
    check(::munmap(block.data(), block.size()), "munmap");
}

void protect(Block block, Access access) {
    check(::mprotect(block.data(), block.size(), protectionFor(access)), "mprotect");
}

const void* loadPlugin(Block reservation) {
    // The kernel would put the library in a small free block first, so those are filled while it loads.
    constexpr std::size_t plugSize = 1 << 20;
    constexpr std::size_t mostPlugs = 256;
    std::vector<Block> plugs;
    while (plugs.size() < mostPlugs) {
        const Block plug = tryAllocate(plugSize, Access::None);
        if (plug.empty()) {
            break;
        }
        plugs.push_back(plug);
        if (plug.data() + plug.size() == reservation.data()) {
            break;
        }
    }
    void* const library = ::dlopen(FRAGSCOPE_DEMO_PLUGIN, RTLD_NOW);
    std::ranges::for_each(plugs, release);
    if (!library) {
        throw std::runtime_error(::dlerror());
    }
    return ::dlsym(library, "fragscopeDemoPluginData");
}

} // namespace fragscope::demo

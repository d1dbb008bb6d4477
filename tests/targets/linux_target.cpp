#include "tests/targets/protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <map>
#include <thread>

namespace {

using namespace target;

int protectionFrom(Words& words) {
    const std::string word = words.text();
    return (word[0] == 'r' ? PROT_READ : 0) | (word[1] == 'w' ? PROT_WRITE : 0) | (word[2] == 'x' ? PROT_EXEC : 0);
}

std::uintptr_t mapOrDie(std::uintptr_t at, std::size_t size, int protection, int flags, int file = -1) {
    void* const start = mmap(pointer(at), size, protection,
                             flags | (at != 0 ? MAP_FIXED : 0) | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    if (start == MAP_FAILED) {
        std::perror("mmap");
        std::_Exit(1);
    }
    return number(start);
}

/// With a free page on each side, so that it merges with nothing.
std::uintptr_t mapAlone(std::size_t size, int protection, int flags = MAP_PRIVATE, int file = -1) {
    const std::uintptr_t room = mapOrDie(0, size + 2 * page, PROT_NONE, MAP_PRIVATE);
    munmap(pointer(room), size + 2 * page);
    return mapOrDie(room + page, size, protection, flags, file);
}

struct ThreadStart {
    bool spins = false;
    std::atomic<std::uintptr_t> id = 0;
};

void* threadMain(void* argument) {
    auto& start = *static_cast<ThreadStart*>(argument);
    const bool spins = start.spins;
    start.id = static_cast<std::uintptr_t>(syscall(SYS_gettid));
    for (;;) {
        spins ? static_cast<void>(std::chrono::steady_clock::now()) : static_cast<void>(pause());
    }
}

/// Returns the thread's id, and the start and end of its stack as the C library knows them.
Numbers startThread(bool spins, std::size_t guardSize) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    pthread_attr_setguardsize(&attributes, guardSize);
    ThreadStart start{spins};
    pthread_t thread{};
    pthread_create(&thread, &attributes, threadMain, &start);
    while (start.id == 0) {
        std::this_thread::yield();
    }
    void* stack = nullptr;
    std::size_t size = 0;
    pthread_getattr_np(thread, &attributes);
    pthread_attr_getstack(&attributes, &stack, &size);
    return {start.id, number(stack), number(stack) + size};
}

std::uintptr_t stripe(std::size_t count) {
    const std::uintptr_t start = mapAlone(count * page, PROT_READ);
    for (std::size_t i = 1; i < count; i += 2) {
        mprotect(pointer(start + i * page), page, PROT_READ | PROT_WRITE);
    }
    return start;
}

/// Splits and merges the mappings of a range for ever, and maps and unmaps others. The range always stays mapped.
Numbers churn(std::size_t pages) {
    const std::uintptr_t start = stripe(pages);
    std::thread([=] {
        for (std::size_t i = 0;; ++i) {
            const std::size_t first = i * 7919 % pages;
            mprotect(pointer(start + first * page), std::min(i % 5 + 1, pages - first) * page,
                     i % 2 == 0 ? PROT_READ : PROT_READ | PROT_WRITE);
            munmap(pointer(mapOrDie(0, 16 * page, PROT_READ | PROT_EXEC, MAP_PRIVATE)), 16 * page);
        }
    }).detach();
    return {start};
}

/// Finds the largest request that the kernel grants, by bisection.
Numbers largestRequest() {
    std::size_t fits = 0;
    for (std::size_t step = std::size_t{1} << (8 * sizeof(void*) - 1); step >= page; step /= 2) {
        void* const start = mmap(nullptr, fits + step, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start != MAP_FAILED) {
            munmap(start, fits + step);
            fits += step;
        }
    }
    return {fits};
}

/// Whether the kernel grants the request. The memory is unmapped again. With address 0, the kernel picks the place.
Numbers attempt(std::uintptr_t at, std::size_t size, int protection) {
    void* const start =
        mmap(pointer(at), size, protection, MAP_PRIVATE | MAP_ANONYMOUS | (at == 0 ? 0 : MAP_FIXED_NOREPLACE), -1, 0);
    return {start != MAP_FAILED && munmap(start, size) == 0 ? 1U : 0U};
}

/// Shared mappings never merge, so each of these counts towards the limit on mappings.
void fillMappings() {
    while (mmap(nullptr, page, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
    }
}

void changePages(const std::string& command, std::uintptr_t start, std::size_t size) {
    if (command == "touch" || command == "touch-every-other") {
        touch(start, size, command == "touch" ? page : 2 * page);
    } else if (command == "read") {
        for (std::size_t offset = 0; offset < size; offset += page) {
            static_cast<void>(char{*static_cast<const volatile char*>(pointer(start + offset))});
        }
    } else if (command == "advise-huge") {
        prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
        madvise(pointer(start), size, MADV_HUGEPAGE);
    } else {
        std::_Exit(1);
    }
}

/// Returns the addresses of the library's base, a function in it, and its zero-filled data.
Numbers loadLibrary(const std::string& path) {
    void* const function = dlsym(dlopen(path.c_str(), RTLD_NOW), "knownZeroedData");
    Dl_info info{};
    dladdr(function, &info);
    return {number(info.dli_fbase), number(function), number(reinterpret_cast<char* (*)()>(function)())};
}

[[noreturn]] void becomeAgain(const char* argument) {
    std::array<char, 4096> path{};
    if (readlink("/proc/self/exe", path.data(), path.size() - 1) > 0) {
        execl(path.data(), path.data(), argument, nullptr);
    }
    std::_Exit(1);
}

void setLimit(const std::string& name, std::uintptr_t value) {
    const rlimit limit{value == 0 ? RLIM_INFINITY : value, RLIM_INFINITY};
    const std::map<std::string, int> resources{{"as", RLIMIT_AS}, {"data", RLIMIT_DATA}, {"stack", RLIMIT_STACK}};
    setrlimit(resources.at(name), &limit);
}

Numbers changeMemory(const std::string& command, Words& words) {
    if (command == "file") {
        const int file = open(words.text().c_str(), O_RDONLY);
        return {mapAlone(static_cast<std::size_t>(lseek(file, 0, SEEK_END)), protectionFrom(words), MAP_PRIVATE, file)};
    }
    if (command == "library") {
        return loadLibrary(words.text());
    }
    const std::uintptr_t first = words.number();
    if (command == "map" || command == "shared") {
        return {mapAlone(first, protectionFrom(words), command == "map" ? MAP_PRIVATE : MAP_SHARED)};
    }
    if (command == "try") {
        return attempt(0, first, protectionFrom(words));
    }
    if (command == "brk") {
        return {number(sbrk(static_cast<std::intptr_t>(first)))};
    }
    if (command == "stripe" || command == "churn") {
        return command == "stripe" ? Numbers{stripe(first)} : churn(first);
    }
    const std::uintptr_t size = words.number();
    if (command == "map-at") {
        mapOrDie(first, size, protectionFrom(words), MAP_PRIVATE);
    } else if (command == "protect") {
        mprotect(pointer(first), size, protectionFrom(words));
    } else if (command == "unmap") {
        munmap(pointer(first), size);
    } else if (command == "try-at") {
        return attempt(first, size, PROT_NONE);
    } else {
        changePages(command, first, size);
    }
    return {};
}

Numbers obey(Words words) {
    const std::string command = words.text();
    if (command == "thread" || command == "spinning-thread") {
        return startThread(command != "thread", words.number());
    }
    if (command == "largest") {
        return largestRequest();
    }
    if (command == "limit") {
        const std::string name = words.text();
        setLimit(name, words.number());
    } else if (command == "personality") {
        personality(words.number());
    } else if (command == "name") {
        prctl(PR_SET_NAME, words.text().c_str());
    } else if (command == "fill-mappings") {
        fillMappings();
    } else if (command == "undumpable") {
        prctl(PR_SET_DUMPABLE, 0);
    } else if (command == "exec") {
        becomeAgain(words.text().c_str());
    } else if (command == "end-first-thread") {
        std::thread(serve, obey).detach();
        syscall(SYS_exit, 0);
    } else {
        return changeMemory(command, words);
    }
    return {};
}

} // namespace

int main(int argc, char** argv) try {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // So that a touched page is exactly one resident page.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    if (argc > 1 && argv[1] == std::string("again-and-again")) {
        stripe(2000);
        usleep(static_cast<useconds_t>(std::chrono::steady_clock::now().time_since_epoch().count() % 6000));
        becomeAgain(argv[1]);
    }
    serve(obey);
} catch (const std::exception& exception) {
    std::cerr << exception.what() << '\n';
    return 1;
}

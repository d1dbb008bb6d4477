// A program to be joined while it runs. It says "ready", does as its argument says until a line of input comes, and
// then prints a result that any disturbance would change. It needs no C++ library, so old C libraries can run it.

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

extern "C" {

[[gnu::noinline]] void* xmalloc(std::size_t size) {
    return std::memset(std::malloc(size), 1, size);
}

[[gnu::noinline]] void* grabMemory(std::size_t size) {
    return xmalloc(size);
}

[[gnu::noinline]] void* keepBlock(std::size_t size) {
    return xmalloc(size);
}

[[gnu::noinline]] void* loadLevel(std::size_t size) {
    return grabMemory(size);
}
}

namespace {

std::atomic<bool> isOver = false;
std::atomic<int> faults = 0;
std::array<void*, 40'000> kept;

void say(const char* text) {
    std::puts(text);
    std::fflush(stdout);
}

double secondsNow() {
    timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// Keeps values in registers and errno, and patterns in blocks, and checks them all.
void churnOnce(unsigned& seed, std::array<unsigned char*, 256>& blocks) {
    errno = 1234;
    double sum = 0;
    for (int i = 1; i <= 200; ++i) {
        sum += static_cast<double>(i) * 0.5;
        seed = seed * 1664525 + 1013904223;
    }
    faults += sum == 10050 && *static_cast<volatile int*>(&errno) == 1234 ? 0 : 1;
    unsigned char*& block = blocks[seed >> 24];
    faults += block == nullptr || block[0] == block[15] ? 0 : 1;
    std::free(block);
    block = static_cast<unsigned char*>(std::memset(std::malloc(16 + (seed >> 8) % 2000), static_cast<int>(seed), 16));
}

void* churn(void* /*argument*/) {
    std::array<unsigned char*, 256> blocks{};
    for (unsigned seed = 1; !isOver;) {
        churnOnce(seed, blocks);
    }
    return nullptr;
}

void* loadAndFork(void* /*argument*/) {
    while (!isOver) {
        ::dlclose(::dlopen("libm.so.6", RTLD_NOW));
        const pid_t child = ::fork();
        if (child == 0) {
            std::free(std::malloc(100));
            ::_exit(5);
        }
        int status = 0;
        faults += ::waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5 ? 0 : 1;
    }
    return nullptr;
}

bool hasInput(int milliseconds) {
    pollfd input{0, POLLIN, 0};
    const int count = ::poll(&input, 1, milliseconds);
    faults += count < 0 ? 1 : 0;
    return count > 0;
}

/// Never sleeps, and prints its longest pause.
void spin() {
    std::array<unsigned char*, 256> blocks{};
    double longest = 0;
    unsigned seed = 1;
    for (double last = secondsNow(); !hasInput(0);) {
        for (int i = 0; i < 100; ++i) {
            churnOnce(seed, blocks);
        }
        const double now = secondsNow();
        longest = now - last > longest ? now - last : longest;
        last = now;
    }
    std::fprintf(stderr, "%.1f\n", longest * 1000);
}

void runThreads() {
    std::array<pthread_t, 4> threads{};
    for (pthread_t& thread : threads) {
        ::pthread_create(&thread, nullptr, &thread == threads.data() ? loadAndFork : churn, nullptr);
    }
    hasInput(-1);
    isOver = true;
    for (const pthread_t thread : threads) {
        ::pthread_join(thread, nullptr);
    }
}

void awaitEvent() {
    const int events = ::epoll_create(1);
    epoll_event event{EPOLLIN, {}};
    ::epoll_ctl(events, EPOLL_CTL_ADD, 0, &event);
    faults += ::epoll_wait(events, &event, 1, -1) == 1 ? 0 : 1;
}

void startChildren(char* self) {
    const std::array<char*, 3> words{self, const_cast<char*>("child"), nullptr};
    pid_t child = ::fork();
    if (child == 0) {
        kept[0] = keepBlock(7001);
        ::_exit(0);
    }
    ::waitpid(child, nullptr, 0);
    child = ::vfork(); // NOLINT(*vfork,bugprone-unsafe-functions): it is what is tested
    if (child == 0) {
        ::execv(self, words.data());
        ::_exit(1);
    }
    ::waitpid(child, nullptr, 0);
    ::posix_spawn(&child, self, nullptr, nullptr, words.data(), environ);
    ::waitpid(child, nullptr, 0);
}

// Not inlined, or the address could be taken once, before the join.
[[gnu::noinline]] void sayOwnerOfMalloc() {
    Dl_info where{};
    ::dladdr(reinterpret_cast<void*>(&std::malloc), &where);
    say(where.dli_fname);
}

/// Each letter of the input is a command, and gets a line in answer.
void obey(char* self) {
    for (std::size_t i = 0; i < 20'000; ++i) {
        kept[i] = keepBlock(1000);
    }
    // A block with a mapping of its own, which the kernel merges with the program's own mapping beside it.
    constexpr std::size_t ownSize = 8 << 20;
    std::memset(::mmap(nullptr, ownSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, ownSize);
    kept.back() = keepBlock(4 << 20);
    say("kept");
    for (int letter = 0; (letter = std::getchar()) > '\n'; say("done")) {
        for (std::size_t i = 0; i < 5000 && letter == 'f'; ++i) {
            std::free(kept[i]);
        }
        for (std::size_t i = 0; i < 3000 && letter == 'a'; ++i) {
            kept[20'000 + i] = loadLevel(2000);
        }
        if (letter == 'p') {
            reinterpret_cast<void* (*)(std::size_t)>(::dlsym(RTLD_DEFAULT, "malloc"))(7003);
        } else if (letter == 'c') {
            startChildren(self);
        } else if (letter == 'w') {
            std::free(std::malloc(1));
            sayOwnerOfMalloc();
        }
    }
}

void peak() {
    for (void*& block : kept) {
        block = loadLevel(1000);
    }
    for (void* const block : kept) {
        std::free(block);
    }
}

/// Freeing one large block raises glibc's threshold, so that the next ones lie among small blocks, which pin them. It
/// prints the pages that are resident in the end.
void raiseThreshold() {
    std::free(xmalloc(4 << 20));
    for (std::size_t i = 0; i < 200; ++i) {
        kept[i] = xmalloc(i % 2 == 0 ? 1 << 20 : 2000);
    }
    for (std::size_t i = 0; i < 200; i += 2) {
        std::free(kept[i]);
    }
    ::usleep(800'000);
    std::array<char, 100> sizes{};
    std::FILE* const file = std::fopen("/proc/self/statm", "r");
    std::fputs(std::strchr(std::fgets(sizes.data(), sizes.size(), file), ' ') + 1, stdout);
    std::fclose(file);
}

void confine() {
    sock_filter allowAll = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    const sock_fprog filter{1, &allowAll};
    ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

} // namespace

int main(int argc, char** argv) {
    const auto is = [mode = argc > 1 ? argv[1] : ""](const char* name) { return std::strcmp(mode, name) == 0; };
    if (is("child")) {
        kept[0] = keepBlock(7002);
        return std::getenv("FRAGSCOPE_TRACE") == nullptr ? 0 : 1;
    }
    if (is("confined")) {
        confine();
    } else if (const pid_t test = ::getppid(); is("prefork") && ::fork() == 0) {
        // A fork does not inherit what Yama allows.
        ::prctl(PR_SET_PTRACER, static_cast<unsigned long>(test));
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::pause();
    }
    say("ready");
    if (is("spins")) {
        spin();
    } else if (is("threads")) {
        runThreads();
    } else if (is("epoll")) {
        awaitEvent();
    } else if (is("sleeps")) {
        const double start = secondsNow();
        faults += !hasInput(3000) && secondsNow() - start > 2.99 ? 0 : 1;
        std::fprintf(stderr, "%.1f\n", (secondsNow() - start) * 1000);
    } else if (is("threshold")) {
        raiseThreshold();
    } else if (is("peak")) {
        peak();
    } else if (is("children")) {
        startChildren(argv[0]);
    } else {
        obey(argv[0]);
    }
    std::printf("%d faults\n", faults.load());
}

#include "tests/targets/traced.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>

namespace scenario {
namespace {

constexpr std::size_t page = 4096;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;

void* keepsAnArena(void* /*unused*/) {
    return say("arena", std::malloc(100), 100);
}

void onSignal(int /*signal*/) {
    say("handler", ::mmap(nullptr, 7 * page, PROT_READ, anonymous, -1, 0), 7 * page);
}

void mappings() {
    sayNumber("thread", ::syscall(SYS_gettid));
    void* const kept = say("kept", ::mmap(nullptr, 5 * page - 1, PROT_READ, anonymous, -1, 0), 5 * page);
    say("wide", ::mmap64(nullptr, 6 * page, PROT_NONE, anonymous, -1, 0), 6 * page);
    void* const cut = say("cut", ::mmap(nullptr, 9 * page, PROT_READ, anonymous, -1, 0), 9 * page);
    void* const old = ::mmap(nullptr, 2 * page, PROT_READ, anonymous, -1, 0);
    void* const gone = say("gone", ::mmap(nullptr, 11 * page, PROT_READ, anonymous, -1, 0), 11 * page);
    say("moved", ::mremap(old, 2 * page, 300 * page, MREMAP_MAYMOVE), 300 * page);
    say("behind", std::malloc(100 * page), 100 * page);
    say("break", ::sbrk(64 * page), 64 * page);
    std::signal(SIGUSR1, onSignal);
    std::raise(SIGUSR1);

    pthread_t thread{};
    sayNumber("created", ::pthread_create(&thread, nullptr, keepsAnArena, nullptr));
    say("stack", reinterpret_cast<void*>(thread), 0); // NOLINT(performance-no-int-to-ptr)
    ::pthread_join(thread, nullptr);

    ::munmap(static_cast<char*>(cut) + 2 * page, 3 * page);
    ::munmap(gone, 11 * page);
    // Both calls fail, so they must remove nothing from the trace.
    ::munmap(static_cast<char*>(kept) + 1, page);
    ::mremap(kept, 5 * page, tooMuch, MREMAP_MAYMOVE);
}

void heap() {
    say("malloc", std::malloc(1001), 1001);
    say("calloc", std::calloc(2, 501), 1002);
    say("realloc", std::realloc(std::malloc(1), 1003), 1003);
    say("reallocarray", ::reallocarray(nullptr, 4, 251), 1004);
    say("memalign", ::memalign(64, 1005), 1005);
    say("aligned_alloc", std::aligned_alloc(16, 1008), 1008);
    say("valloc", ::valloc(1009), 1009);
    say("pvalloc", ::pvalloc(1010), 1010);
    void* block = nullptr;
    say("posix_memalign", ::posix_memalign(&block, 256, 1011) == 0 ? block : nullptr, 1011);
    void* const unmoved = say("unmoved", std::malloc(1012), 1012);
    sayNumber("", reinterpret_cast<std::uintptr_t>(std::realloc(unmoved, tooMuch)));
    sayNumber("", reinterpret_cast<std::uintptr_t>(std::realloc(std::malloc(1013), 0)));
    std::free(std::malloc(1014));
}

void failures() {
    say("mmap", ::mmap(nullptr, tooMuch, PROT_NONE, anonymous, -1, 0), tooMuch);
    say("malloc", std::malloc(tooMuch), tooMuch);
    sayNumber("brk", ::brk(reinterpret_cast<void*>(tooMuch))); // NOLINT(performance-no-int-to-ptr)
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, tooMuch);
    pthread_t thread{};
    say("pthread_create", &thread, ::pthread_create(&thread, &attributes, keepsAnArena, nullptr));
    say("after", ::mmap(nullptr, 77 * page, PROT_READ, anonymous, -1, 0), 77 * page);
}

void errors() {
    errno = 1234;
    for (int i = 0; i < 200'000; ++i) {
        std::free(std::malloc(40));
    }
    ::munmap(::mmap(nullptr, page, PROT_READ, anonymous, -1, 0), page);
    sayNumber("untouched", errno);
    sayNumber("no-room", std::malloc(tooMuch) ? 0 : errno);
    sayNumber("bad-file", ::mmap(nullptr, page, PROT_READ, MAP_PRIVATE, -1, 0) == MAP_FAILED ? errno : 0);
}

void plugin() {
    void* const library = ::dlopen(scenarioArguments[0], RTLD_NOW);
    reinterpret_cast<void (*)()>(::dlsym(library, "pluginWork"))();
    ::dlclose(library);
}

void forks() {
    const pid_t child = ::fork();
    if (child == 0) {
        say("child", std::malloc(7007), 7007);
        std::exit(5);
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    sayNumber("status", WEXITSTATUS(status));
    say("parent", std::malloc(7008), 7008);
}

void execs() {
    say("before", std::malloc(8008), 8008);
    std::fflush(stdout);
    // This one fails, after the hook has looked at the program.
    std::string tooLong(1 << 20, 'x');
    ::execv(scenarioArguments[0], std::array<char*, 2>{tooLong.data()}.data());
    ::fexecve(::open(scenarioArguments[0], O_RDONLY), scenarioArguments, environ);
}

void starts() {
    pid_t child = 0;
    ::posix_spawn(&child, scenarioArguments[0], nullptr, nullptr, scenarioArguments, environ);
    ::waitpid(child, nullptr, 0);
    sayNumber("child", static_cast<std::size_t>(child));
}

[[gnu::noinline]] void onOtherStack() {
    say("switched", std::malloc(300'000), 300'000);
}

/// The function's unwind table still describes the old stack, so unwinding runs off the top of the new one.
void switchesStacks() {
    auto* const stack = static_cast<char*>(::mmap(nullptr, 32 * page, PROT_NONE, anonymous, -1, 0));
    ::mprotect(stack, 16 * page, PROT_READ | PROT_WRITE);
#ifdef __x86_64__
    asm volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call *%1; mov %%rbx, %%rsp"
                 :
                 : "D"(stack + 16 * page), "S"(onOtherStack)
                 : "rbx", "memory");
#else
    onOtherStack();
#endif
}

[[gnu::noinline]] void mistakeAt(int depth) { // NOLINT(misc-no-recursion)
    depth > 0 ? mistakeAt(depth - 1)
              : sayNumber("mistake", ::mmap(nullptr, page, PROT_READ, MAP_PRIVATE, -1, 0) != nullptr ? 1 : 0);
    ::dlclose(::dlopen(nullptr, RTLD_NOW));
}

void mistakes() {
    for (int depth = 0; depth < 25; ++depth) {
        mistakeAt(depth);
    }
    say("real", std::malloc(tooMuch), tooMuch);
}

void exitsFromAHandler() {
    std::signal(SIGALRM, [](int) { ::_exit(6); });
    ::ualarm(20'000, 0);
    for (;;) {
        std::free(std::malloc(40));
    }
}

/// Runs a command as a shell might. The raw system call also reaches the two signals that glibc reserves.
void setsSignals() {
    const bool isUnusual = std::string_view(scenarioArguments[0]) == "unusual";
    for (int signal = 1; signal < NSIG; ++signal) {
        const bool isIgnored =
            isUnusual && (signal == SIGPIPE || signal == SIGCHLD || signal == SIGXFSZ || signal == 33);
        const std::array<void (*)(int), 8> action{isIgnored ? SIG_IGN : SIG_DFL};
        ::syscall(SYS_rt_sigaction, signal, &action, nullptr, NSIG / 8);
    }
    sigset_t blocked;
    ::sigemptyset(&blocked);
    if (isUnusual) {
        ::sigaddset(&blocked, SIGUSR2);
    }
    ::sigprocmask(SIG_SETMASK, &blocked, nullptr);
    ::execv(scenarioArguments[1], scenarioArguments + 1);
}

/// On standard error, which fragscope passes on however it has started the program.
void tellsSignals() {
    std::ifstream status("/proc/self/status");
    std::string told;
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("SigBlk") || line.starts_with("SigIgn")) {
            told += (told.empty() ? "" : " ") + line.replace(6, 2, " ");
        }
    }
    std::fprintf(stderr, "%s\n", told.c_str());
}

// It runs before the C library has an environment.
[[gnu::section(".preinit_array"), gnu::used]] void (*const allocateEarly)() = [] { std::free(std::malloc(1)); };

void rounding() {
    sayNumber("usable", ::malloc_usable_size(say("block", std::malloc(33'000), 33'000)));
}

} // namespace
} // namespace scenario

Scenarios systemScenarios() {
    using namespace scenario;
    Scenarios all = unrulyScenarios();
    all.insert({{"mappings", mappings},
                {"heap", heap},
                {"failures", failures},
                {"errors", errors},
                {"plugin", plugin},
                {"forks", forks},
                {"execs", execs},
                {"starts", starts},
                {"rounding", rounding},
                {"switches-stacks", switchesStacks},
                {"mistakes", mistakes},
                {"exits-from-a-handler", exitsFromAHandler},
                {"sets-signals", setsSignals},
                {"tells-signals", tellsSignals}});
    return all;
}

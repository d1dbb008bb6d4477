#include "tests/targets/traced.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

// Linux programs that leave or interrupt hooked calls. Some make the processor trap after each instruction, so that
// they can choose where that happens.
// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
namespace scenario {
namespace {

constexpr std::size_t page = 4096;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
/// More mapping events than the ring holds.
constexpr int ringful = 6000;

sigjmp_buf back;

std::size_t pagesMapped() {
    std::size_t pages = 0;
    std::FILE* const file = std::fopen("/proc/self/statm", "r");
    const int found = std::fscanf(file, "%zu", &pages); // NOLINT(bugprone-unchecked-string-to-number-conversion)
    std::fclose(file);
    return found == 1 ? pages : 0;
}

void flood(int events) {
    for (int i = 0; i < events; ++i) {
        ::munmap(reinterpret_cast<void*>(page), page); // NOLINT(performance-no-int-to-ptr)
    }
}

/// Shows that tracing goes on.
void goOn() {
    flood(10 * ringful);
    sayNumber("flooded", std::size_t{10} * ringful);
    say("mapped", ::mmap(nullptr, 77 * page, PROT_READ, anonymous, -1, 0), 77 * page);
    say("allocated", std::malloc(7777), 7777);
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags = 0) {
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | flags;
    ::sigaction(signal, &action, nullptr);
}

std::atomic<std::size_t> jumps;

void jumpOnAlarm() {
    handle(SIGALRM, [](int, siginfo_t*, void*) {
        ++jumps;
        ::siglongjmp(back, 1);
    });
}

/// It starts at a line of input.
void jumpsOnATimer() {
    static std::atomic<int> done;
    pagesMapped();
    std::puts("ready");
    std::fflush(stdout);
    std::getchar();
    static const std::size_t before = pagesMapped();
    jumpOnAlarm();
    if (sigsetjmp(back, 1) == 0) {
        ::ualarm(200, 200);
    }
    for (; done < 50'000; ++done) {
        ::munmap(::mmap(nullptr, 3 * page, PROT_NONE, anonymous, -1, 0), 3 * page);
    }
    std::signal(SIGALRM, SIG_IGN);
    sayNumber("leaked", (pagesMapped() - before) / 3);
    sayNumber("done", done);
    sayNumber("left", jumps);
    goOn();
    std::puts("ended");
    std::fflush(stdout);
    std::getchar();
}

void jumpsOutOfAnExec() {
    say("before", ::mmap(nullptr, 9 * page, PROT_READ, anonymous, -1, 0), 9 * page);
    static std::string tooLong(100'000, 'x');
    static std::array<char*, 1000> arguments{};
    std::fill_n(arguments.begin(), arguments.size() - 1, tooLong.data());
    jumpOnAlarm();
    if (sigsetjmp(back, 1) == 0) {
        ::ualarm(1000, 1000);
    }
    while (jumps < 50) {
        ::execv("/proc/self/exe", arguments.data());
    }
    std::signal(SIGALRM, SIG_IGN);
    sayNumber("next-descriptor", ::dup(0));
}

void execsWhileCancelled() {
    std::thread([] {
        std::string tooLong(1 << 20, 'x');
        ::pthread_cancel(::pthread_self());
        ::execv("/proc/self/exe", std::array<char*, 2>{tooLong.data()}.data());
        ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
        sayNumber("returned", 1);
    }).join();
}

#if defined(__x86_64__) || defined(__i386__)

#ifdef __x86_64__
constexpr int instructionPointer = REG_RIP;
#else
constexpr int instructionPointer = REG_EIP;
#endif
constexpr greg_t trapFlag = 0x100;

/// What is done to a thread after so many instructions.
struct Trap {
    std::atomic<int> stepsToGo;
    void (*interruption)();
    /// glibc's allocator must not be abandoned or re-entered, so its instructions do not count as steps.
    bool sparesLibc;
};

Trap trap;

/// Takes no lock, since it runs in a signal handler. Older headers lack the function and its record.
const void* moduleOf(void* code) {
    static const auto findObject = reinterpret_cast<int (*)(void*, void*)>(::dlsym(RTLD_DEFAULT, "_dl_find_object"));
    struct {
        std::uint64_t flags;
        const void* start;
        std::array<std::uint64_t, 12> rest;
    } found{};
    findObject(code, &found);
    return found.start;
}

void onStep(int /*signal*/, siginfo_t* /*origin*/, void* context) {
    static const void* const libc = moduleOf(reinterpret_cast<void*>(::getpid));
    auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (trap.sparesLibc && moduleOf(reinterpret_cast<void*>(registers[instructionPointer])) == libc) {
        return;
    }
    if (--trap.stepsToGo <= 0) {
        registers[REG_EFL] &= ~trapFlag;
    }
    if (trap.stepsToGo == 0) {
        trap.interruption();
    }
}

/// Whether the interruption came, and returned.
[[gnu::noinline]] bool stepThrough(void (*work)(), int steps) {
    // This call makes the hook count the last abandoned call now, so that each attempt takes the same path.
    std::free(nullptr);
    trap.stepsToGo = steps;
    if (steps > 0) {
        std::raise(SIGUSR1);
    }
    work();
    return trap.stepsToGo.exchange(0) <= 0;
}

/// Repeats `attempt`, interrupting it later each time, until it reports that the work finished first. The scenario's
/// first argument is the stride, in instructions. The first attempt has no trap, and fills the hook's caches.
void atEachInstruction(void (*interruption)(), bool (*attempt)(int steps)) {
    const auto stride = static_cast<int>(std::strtol(scenarioArguments[0], nullptr, 10));
    trap.interruption = interruption;
    handle(SIGTRAP, onStep, SA_NODEFER);
    handle(SIGUSR1, [](int, siginfo_t*, void* context) {
        static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL] |= trapFlag;
    });
    int attempts = 0;
    const auto attemptAll = [&] {
        while (attempt(attempts * stride)) {
            ++attempts;
        }
    };
    // A 32-bit main() realigns its stack, and a call from under it takes libgcc's unwinder far too many instructions.
    sizeof(void*) == 4 ? std::thread(attemptAll).join() : attemptAll();
    sayNumber("interrupted", attempts - 1);
}

std::atomic<std::size_t> mappingsMade;
char* nextPlace = nullptr;

// Through a pointer, or the compiler would know that nothing is thrown.
void* (*volatile mapPages)(void*, std::size_t, int, int, int, off_t) = ::mmap;

void mapOne() {
    mapPages(nextPlace, 3 * page, PROT_READ, anonymous | MAP_FIXED, -1, 0);
}

/// Each attempt maps at its own address, and the kernel says whether the mapping was made.
template <bool (*attempt)(int)>
bool countingMappings(int steps) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    nextPlace = reinterpret_cast<char*>(0x20000000 + static_cast<std::size_t>(steps) * 4 * page);
    const bool wasInterrupted = attempt(steps);
    mappingsMade += ::msync(nextPlace, page, MS_ASYNC) == 0 ? 1 : 0;
    return wasInterrupted;
}

bool mapOrReturn(int steps) {
    return stepThrough(mapOne, steps);
}

bool mapOrJump(int steps) {
    return sigsetjmp(back, 1) != 0 || stepThrough(mapOne, steps);
}

bool mapOrCatch(int steps) {
    try {
        return stepThrough(mapOne, steps);
    } catch (int) {
        return true;
    }
}

bool mapInAThread(int steps) {
    pthread_t thread{};
    const auto run = [](void* given) -> void* {
        ::pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr); // NOLINT(bugprone-*,cert-*)
        return stepThrough(mapOne, *static_cast<int*>(given)) ? given : nullptr;
    };
    ::pthread_create(&thread, nullptr, run, &steps);
    void* result = nullptr;
    ::pthread_join(thread, &result);
    return result != nullptr;
}

void leavesEverywhere() {
    const std::string_view how = scenarioArguments[1];
    if (how == "jump") {
        atEachInstruction([] { ::siglongjmp(back, 1); }, countingMappings<mapOrJump>);
    } else if (how == "throw") {
        atEachInstruction([] { throw 1; }, countingMappings<mapOrCatch>);
    } else if (how == "exit") {
        atEachInstruction([] { ::pthread_exit(&trap); }, countingMappings<mapInAThread>);
    } else {
        atEachInstruction([] { ::pthread_cancel(::pthread_self()); }, countingMappings<mapInAThread>);
    }
    sayNumber("made", mappingsMade);
    goOn();
}

/// Events from the handler, or from another thread, wrap the whole ring while the call is suspended.
void isHeldEverywhere() {
    const bool isOwn = std::string_view(scenarioArguments[1]) == "handler";
    atEachInstruction(
        isOwn ? +[] { flood(ringful); } : +[] { std::thread(flood, ringful).join(); }, countingMappings<mapOrReturn>);
    sayNumber("made", mappingsMade);
    sayNumber("each", ringful);
}

void allocateOne() {
    [[maybe_unused]] void* const volatile block = std::malloc(333);
}

void leavesMalloc() {
    trap.sparesLibc = true;
    atEachInstruction([] { ::siglongjmp(back, 1); },
                      [](int steps) { return sigsetjmp(back, 1) != 0 || stepThrough(allocateOne, steps); });
    goOn();
}

void allocatesInAHandler() {
    trap.sparesLibc = true;
    atEachInstruction([] { [[maybe_unused]] void* const volatile block = std::malloc(444); },
                      [](int steps) { return stepThrough(allocateOne, steps); });
}

Scenarios steppingScenarios() {
    return {{"leaves-everywhere", leavesEverywhere},
            {"is-held-everywhere", isHeldEverywhere},
            {"leaves-malloc", leavesMalloc},
            {"allocates-in-a-handler", allocatesInAHandler}};
}

#else

Scenarios steppingScenarios() {
    return {};
}

#endif

} // namespace
} // namespace scenario
// NOLINTEND(modernize-avoid-setjmp-longjmp)

Scenarios unrulyScenarios() {
    using namespace scenario;
    Scenarios all = steppingScenarios();
    all.insert({{"jumps-on-a-timer", jumpsOnATimer},
                {"jumps-out-of-an-exec", jumpsOutOfAnExec},
                {"execs-while-cancelled", execsWhileCancelled}});
    return all;
}

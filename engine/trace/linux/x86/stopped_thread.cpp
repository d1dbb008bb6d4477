#include "engine/trace/linux/x86/stopped_thread.h"

#include <linux/futex.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <chrono>
#include <cstring>
#include <thread>

namespace fragscope {
namespace {

// What the kernel leaves as the result of an interrupted call, to say how to restart it. fork() leaves -513, and
// holds the locks of malloc.
constexpr long restartUnlessToldNot = -512;
constexpr long restartUnlessHandled = -514;
constexpr long restartFromBlock = -516;

constexpr Bytes redZone = 128;
constexpr Bytes systemCallLength = 2;

} // namespace

// Exits are not waited for, since the process may be our own child, whose status someone else wants.
OrErrno<std::unique_ptr<StoppedThread>> StoppedThread::stop(pid_t thread, int bits) {
    using Clock = std::chrono::steady_clock;
    if (::ptrace(PTRACE_SEIZE, thread, 0, 0) != 0 || ::ptrace(PTRACE_INTERRUPT, thread, 0, 0) != 0) {
        return tl::unexpected(errno);
    }
    siginfo_t stop{};
    for (const auto end = Clock::now() + std::chrono::seconds(1); stop.si_pid == 0;) {
        if (::waitid(P_PID, static_cast<id_t>(thread), &stop, WSTOPPED | WNOHANG | __WALL) != 0 || Clock::now() > end) {
            return tl::unexpected(EAGAIN);
        }
        std::this_thread::sleep_for(std::chrono::microseconds(stop.si_pid == 0 ? 20 : 0));
    }
    if (stop.si_status != (PTRACE_EVENT_STOP << 8 | SIGTRAP)) {
        ::ptrace(PTRACE_DETACH, thread, 0, stop.si_status >> 8 == 0 ? stop.si_status : 0);
        return tl::unexpected(EAGAIN);
    }
    return std::make_unique<StoppedThread>(thread, bits);
}

// Some calls, such as epoll_wait, fail with EINTR after any stop. They are restarted, so that the program sees nothing.
StoppedThread::StoppedThread(pid_t thread, int bits) : thread_(thread), bits_(bits) {
    ::ptrace(PTRACE_GETREGS, thread_, 0, &registers_);
    const bool isClose = systemCall() == numberOf(3, 6);
    const bool isConnect =
        systemCall() == numberOf(42, 362) || (bits == 32 && systemCall() == 102 && registers_.rbx == 3);
    if (systemCall() >= 0 && result() == -EINTR && !isClose && !isConnect) {
        registers_.rax = static_cast<unsigned long long>(restartUnlessHandled);
        ::ptrace(PTRACE_SETREGS, thread_, 0, &registers_);
    }
}

StoppedThread::~StoppedThread() {
    ::ptrace(PTRACE_DETACH, thread_, 0, 0);
}

long StoppedThread::systemCall() const {
    return static_cast<std::int32_t>(registers_.orig_rax);
}

long StoppedThread::result() const {
    return numberOf(static_cast<long>(registers_.rax), static_cast<std::int32_t>(registers_.rax));
}

std::vector<std::uint64_t> StoppedThread::registersInDwarfOrder() const {
    const user_regs_struct& r = registers_;
    if (bits_ == 64) {
        return {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    }
    std::vector<std::uint64_t> all{r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi, r.rdi, r.rip};
    std::ranges::for_each(all, [](std::uint64_t& value) { value &= UINT32_MAX; });
    return all;
}

bool StoppedThread::isWaitingFreely() const {
    const auto arguments = bits_ == 64 ? std::array{registers_.rdi, registers_.rsi, registers_.rdx}
                                       : std::array{registers_.rbx, registers_.rcx, registers_.rdx};
    const auto argument = [&](std::size_t i) { return static_cast<std::uint32_t>(arguments.at(i)); };
    const bool isFutex = systemCall() == numberOf(202, 240) || systemCall() == 422;
    const bool isLock = isFutex && (argument(1) & FUTEX_CMD_MASK) == FUTEX_WAIT && argument(2) == 2;
    // malloc_stats() prints while it holds a lock.
    const bool isComplaint = systemCall() == numberOf(1, 4) && argument(0) == 2;
    return systemCall() >= 0 && !isLock && !isComplaint &&
           (result() == restartUnlessToldNot || result() == restartUnlessHandled || result() == restartFromBlock);
}

// Whole words are written, so the bytes after the last are overwritten too.
bool StoppedThread::write(Address address, std::span<const char> bytes) const {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(long)) {
        long word = 0;
        std::memcpy(&word, &bytes[at], std::min(sizeof(long), bytes.size() - at));
        if (::ptrace(PTRACE_POKETEXT, thread_, address + at, word) != 0) {
            return false;
        }
    }
    return true;
}

bool StoppedThread::sendOnDetour(Address code, const DetourMessage& message) {
    user_regs_struct r = registers_;
    // The thread resumes as the kernel would have resumed it.
    if (systemCall() >= 0 &&
        ((result() <= restartUnlessToldNot && result() >= restartUnlessHandled) || result() == restartFromBlock)) {
        r.rax = static_cast<unsigned long long>(result() == restartFromBlock ? numberOf(219, 0) : systemCall());
        r.rip -= systemCallLength;
    }
    const std::vector<unsigned long long> saved =
        bits_ == 64 ? std::vector{r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi,    r.r8,
                                  r.r9,  r.r10, r.r11, r.r12, r.r13, r.eflags, r.rip}
                    : std::vector{r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.eflags, r.rip};
    std::string frame(reinterpret_cast<const char*>(&message), sizeof(message));
    for (const unsigned long long& value : saved) {
        frame.append(reinterpret_cast<const char*>(&value), static_cast<std::size_t>(bits_ / 8));
    }
    r = registers_;
    r.rsp -= redZone + frame.size();
    r.rip = code;
    r.orig_rax = UINT64_MAX;
    return write(code, detourCode(bits_)) && write(r.rsp, frame) && ::ptrace(PTRACE_SETREGS, thread_, 0, &r) == 0;
}

} // namespace fragscope

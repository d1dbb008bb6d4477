#pragma once

#include "engine/os/linux/file_descriptor.h"
#include "engine/trace/linux/x86/detour_code.h"

#include <sys/types.h>
#include <sys/user.h>

#include <memory>
#include <vector>

namespace fragscope {

/// One thread of another process, held with ptrace while this object lives. The others keep running.
class StoppedThread {
public:
    /// EAGAIN means that it did not stop for us: it was taking a signal, or is stuck in the kernel. In the second case
    /// it is let go only when the calling thread ends.
    static OrErrno<std::unique_ptr<StoppedThread>> stop(pid_t thread, int bits);

    StoppedThread(pid_t thread, int bits);
    StoppedThread(const StoppedThread&) = delete;
    StoppedThread& operator=(const StoppedThread&) = delete;
    ~StoppedThread();

    Address stackPointer() const { return registers_.rsp; }
    std::vector<std::uint64_t> registersInDwarfOrder() const;
    /// Whether it was waiting in a system call, and not for a lock: neither malloc nor the loader ever waits so.
    bool isWaitingFreely() const;

    /// Writes the detour's code at `code`, and sends the thread there. Nothing has changed unless it returns true.
    bool sendOnDetour(Address code, const DetourMessage& message);

private:
    long numberOf(long in64Bits, long in32Bits) const { return bits_ == 64 ? in64Bits : in32Bits; }
    long systemCall() const;
    long result() const;
    bool write(Address address, std::span<const char> bytes) const;

    pid_t thread_;
    int bits_;
    user_regs_struct registers_{};
};

} // namespace fragscope

#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>

namespace fragscope::hook {

/// Blocks all signals while it lives. That costs two system calls, so it is for rare work that a handler must not jump
/// out of. The system calls are raw, as a sanitizer replaces glibc's wrappers and may not be initialized yet.
class HeldSignals {
public:
    HeldSignals() {
        Mask all;
        all.fill(UINT8_MAX);
        ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before_, sizeof(Mask));
    }
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;
    ~HeldSignals() { ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before_, nullptr, sizeof(Mask)); }

private:
    using Mask = std::array<std::uint8_t, NSIG / 8>;

    Mask before_{};
};

} // namespace fragscope::hook

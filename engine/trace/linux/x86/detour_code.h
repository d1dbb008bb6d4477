#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace fragscope {

/// What the detour finds at its stack pointer. The thread's registers follow it, in the order in which they are popped.
/// A 32-bit process reads the low half of each number.
struct DetourMessage {
    std::uint64_t errnoLocation = 0;
    /// 0 to load the hook on the thread itself.
    std::uint64_t createThread = 0;
    std::uint64_t detachThread = 0;
    std::uint64_t openLibrary = 0;
    std::uint64_t findSymbol = 0;
    std::uint64_t openMode = 0;
    std::uint64_t ringId = 0;
    std::uint64_t allSignals = UINT64_MAX;
    /// The detour writes these two.
    std::uint64_t oldSignals = 0;
    std::uint64_t thread = 0;
    std::array<char, 16> symbol{"fragscope_join"};
    std::array<char, 928> path{};
};

static_assert(sizeof(DetourMessage) == 1024);

/// Machine code that runs anywhere. It blocks signals, has the hook loaded and called, and then puts back all that it
/// changed and resumes the thread. It needs nothing more from the tracer, which may therefore die at any time.
std::span<const char> detourCode(int bits);

} // namespace fragscope

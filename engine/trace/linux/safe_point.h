#pragma once

#include <cstdint>
#include <span>

namespace fragscope {

/// Whose code a frame of a thread's stack is in.
enum class Owner : std::uint8_t {
    Application,
    /// glibc's own libraries, the kernel's vDSO and the hook.
    CLibrary,
    Loader,
    /// A library that defines malloc.
    Allocator,
    /// The program itself, where that defines malloc.
    ProgramWithAllocator,
    /// Generated code, or a frame that a signal interrupted.
    Unknown
};

/// Whether a thread with this whole stack, innermost first, is sure to hold no lock of malloc's or the loader's.
/// `isWaitingFreely` is as in StoppedThread.
bool isSafePoint(std::span<const Owner> stack, bool isWaitingFreely);

} // namespace fragscope

#pragma once

#include "engine/base/range.h"

#include <windows.h>

#include <memory>
#include <optional>
#include <string>

namespace fragscope {

struct HandleCloser {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
/// Owns a handle from a call that returns null on failure.
using Handle = std::unique_ptr<void, HandleCloser>;

std::string narrow(std::wstring_view text);

/// The IMAGE_FILE_MACHINE_* value of a process's code, which on ARM64 may be emulated. Nothing if it cannot be asked.
std::optional<USHORT> machineOf(HANDLE process);

constexpr int bitsOfMachine(USHORT machine) {
    return machine == IMAGE_FILE_MACHINE_I386 || machine == IMAGE_FILE_MACHINE_ARMNT ? 32 : 64;
}

inline void* toPointer(Address address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
    return reinterpret_cast<void*>(static_cast<std::uintptr_t>(address));
}

inline Address toAddress(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

} // namespace fragscope

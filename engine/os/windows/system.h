#pragma once

#include "engine/base/range.h"

#include <windows.h>

#include <memory>
#include <string>

namespace fragscope {

struct HandleCloser {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
/// Owns a handle from a call that returns null on failure.
using Handle = std::unique_ptr<void, HandleCloser>;

std::string narrow(std::wstring_view text);

inline void* toPointer(Address address) {
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr): an address in another process
}

inline Address toAddress(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

} // namespace fragscope

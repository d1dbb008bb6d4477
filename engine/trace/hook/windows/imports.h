#pragma once

#include <windows.h>

#include <span>

namespace fragscope::hook {

struct Replacement {
    const char* name;
    void* function;
};

/// The replacements for the traced functions.
std::span<const Replacement> replacements();

/// Puts the replacements into the import table of every module, now and as each is loaded. It also reports the modules
/// to the tracer.
void patchModules(HMODULE hook);

class KeptError {
public:
    KeptError() = default;
    KeptError(const KeptError&) = delete;
    KeptError& operator=(const KeptError&) = delete;
    ~KeptError() { ::SetLastError(value_); }

private:
    DWORD value_ = ::GetLastError();
};

} // namespace fragscope::hook

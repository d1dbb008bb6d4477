#pragma once

#include <windows.h>

#include <span>

namespace fragscope::hook {

struct Replacement {
    const char* name;
    void* function;
};

/// Those for the functions that are traced.
std::span<const Replacement> replacements();

/// Puts them into the import tables of every module, now and as each is loaded, and tells the tracer of the modules.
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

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

// Call these three under the loader's lock.

/// Puts the replacements into the import tables of every module, now and as each is loaded.
void patchModules(HMODULE hook);
void unpatchModules();
/// Reports the modules that are loaded now to the tracer. Later ones are reported as they are patched.
void announceModules();

/// The replacement for a function that the program has looked up, or else the function itself.
void* replacementFor(void* function);
/// As replacementFor(), for a slot that the loader has just filled.
void patchSlot(void*& slot);
/// A function of kernelbase.dll or kernel32.dll, or null on a system that lacks it.
void* systemFunction(const char* name);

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

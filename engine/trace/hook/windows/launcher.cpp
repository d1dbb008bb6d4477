#include <windows.h>

#include <cstdint>
#include <cstdlib>

// Usage: fragscope-launcher THREAD ADDRESS
// Makes a suspended new process load the DLL whose path is at ADDRESS in that process. The DLL loads on the first
// thread, before the entry point. This is a separate program because only one of the same bitness knows where
// LoadLibraryW is.
int main(int argc, char** argv) {
    if (argc != 3) {
        return ERROR_BAD_ARGUMENTS;
    }
    HANDLE thread = ::OpenThread(THREAD_SET_CONTEXT, FALSE, std::strtoul(argv[1], nullptr, 10));
    void* const load = reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(L"kernel32"), "LoadLibraryW"));
    const auto path = static_cast<std::uintptr_t>(std::strtoull(argv[2], nullptr, 10));
    const bool isQueued = thread != nullptr && ::QueueUserAPC(reinterpret_cast<PAPCFUNC>(load), thread, path) != 0;
    return isQueued ? 0 : static_cast<int>(::GetLastError());
}

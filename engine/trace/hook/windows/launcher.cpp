#include <windows.h>

#include <cstdint>
#include <cstdlib>

// Usage: fragscope-launcher THREAD ADDRESS
// Has a suspended new process load the DLL whose path is at ADDRESS in it, on its first thread and before its entry
// point. It is a program of its own because only one of the same width knows where LoadLibraryW is.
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

#include <windows.h>

#include <cstdint>
#include <cstdlib>

// Usage: fragscope-launcher PROCESS THREAD ADDRESS
// Makes a process load the DLL whose path is at ADDRESS in that process. A suspended new process loads it on its first
// thread, before the entry point. With a THREAD of 0, a running process loads it on a new thread, which holds no lock.
// This is a separate program because only one of the same bitness knows where LoadLibraryW is.
int main(int argc, char** argv) {
    if (argc != 4) {
        return ERROR_BAD_ARGUMENTS;
    }
    const DWORD threadId = std::strtoul(argv[2], nullptr, 10);
    void* const load = reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(L"kernel32"), "LoadLibraryW"));
    const auto path = static_cast<std::uintptr_t>(std::strtoull(argv[3], nullptr, 10));
    if (threadId != 0) {
        HANDLE thread = ::OpenThread(THREAD_SET_CONTEXT, FALSE, threadId);
        const bool isQueued = thread != nullptr && ::QueueUserAPC(reinterpret_cast<PAPCFUNC>(load), thread, path) != 0;
        return isQueued ? 0 : static_cast<int>(::GetLastError());
    }
    HANDLE process = ::OpenProcess(PROCESS_CREATE_THREAD | PROCESS_QUERY_INFORMATION | PROCESS_VM_OPERATION |
                                       PROCESS_VM_READ | PROCESS_VM_WRITE,
                                   FALSE, std::strtoul(argv[1], nullptr, 10));
    HANDLE thread = process ? ::CreateRemoteThread(process, nullptr, 0, reinterpret_cast<LPTHREAD_START_ROUTINE>(load),
                                                   reinterpret_cast<void*>(path), 0, nullptr) // NOLINT(*-int-to-ptr)
                            : nullptr;
    if (!thread) {
        return static_cast<int>(::GetLastError());
    }
    DWORD module = 0;
    ::WaitForSingleObject(thread, INFINITE);
    return ::GetExitCodeThread(thread, &module) != 0 && module != 0 ? 0 : ERROR_MOD_NOT_FOUND;
}

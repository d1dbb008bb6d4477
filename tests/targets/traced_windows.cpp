#include "tests/targets/real_heap_size.h"
#include "tests/targets/traced.h"

#include <windows.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>

#ifdef FRAGSCOPE_HAS_NO_DELAYED_ALLOC
#define delayedAlloc VirtualAlloc
#else
/// VirtualAlloc, through the delay-load library that the build makes.
extern "C" void* WINAPI delayedAlloc(void* wanted, SIZE_T size, DWORD type, DWORD protection);
#endif

namespace scenario {
namespace {

constexpr std::size_t granule = 65536;

HANDLE sectionOf(DWORD size) {
    return ::CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, size, nullptr);
}

void mappings() {
    sayNumber("thread", ::GetCurrentThreadId());
    void* const kept = say("kept", ::VirtualAlloc(nullptr, 5 * granule - 1, MEM_RESERVE, PAGE_READWRITE), 5 * granule);
    void* const gone = say("gone", ::VirtualAlloc(nullptr, 11 * granule, MEM_COMMIT, PAGE_READWRITE), 11 * granule);
    say("view", ::MapViewOfFile(sectionOf(3 * granule), FILE_MAP_READ, 0, 0, 0), 3 * granule);
    void* const closed = say("closed", ::MapViewOfFile(sectionOf(7 * granule), FILE_MAP_READ, 0, 0, 0), 7 * granule);
    ::UnmapViewOfFile(closed);
    ::VirtualFree(gone, 0, MEM_RELEASE);
    // None of these calls releases address space. The last one fails.
    ::VirtualAlloc(kept, 2 * granule, MEM_COMMIT, PAGE_READWRITE);
    ::VirtualFree(kept, granule, MEM_DECOMMIT);
    ::VirtualFree(kept, 99 * granule, MEM_RELEASE);
}

template <typename Function>
Function* lookUp(const char* name) {
    return reinterpret_cast<Function*>(
        reinterpret_cast<void (*)()>(::GetProcAddress(::GetModuleHandleA("kernelbase"), name)));
}

void newerCalls() {
    HANDLE self = ::GetCurrentProcess();
    auto* const allocate = lookUp<decltype(::VirtualAlloc)>("VirtualAlloc");
    auto* const allocate2 = lookUp<void* WINAPI(HANDLE, void*, SIZE_T, ULONG, ULONG, void*, ULONG)>("VirtualAlloc2");
    auto* const map3 =
        lookUp<void* WINAPI(HANDLE, HANDLE, void*, ULONG64, SIZE_T, ULONG, ULONG, void*, ULONG)>("MapViewOfFile3");
    HANDLE section = sectionOf(granule);
    say("VirtualAllocEx", ::VirtualAllocEx(self, nullptr, granule, MEM_RESERVE, PAGE_NOACCESS), granule);
    say("VirtualAlloc2", allocate2(self, nullptr, granule, MEM_RESERVE, PAGE_NOACCESS, nullptr, 0), granule);
    say("MapViewOfFile3", map3(section, self, nullptr, 0, 0, 0, PAGE_READONLY, nullptr, 0), granule);
    say("looked-up", allocate(nullptr, granule, MEM_RESERVE, PAGE_NOACCESS), granule);
    say("delayed", delayedAlloc(nullptr, granule, MEM_RESERVE, PAGE_NOACCESS), granule);
    say("delayed-again", delayedAlloc(nullptr, granule, MEM_RESERVE, PAGE_NOACCESS), granule);
    ::VirtualFreeEx(self, say("freed", allocate(nullptr, granule, MEM_RESERVE, PAGE_NOACCESS), granule), 0,
                    MEM_RELEASE);
}

void starts() {
    std::string line = '"' + std::string(scenarioArguments[0]) + "\" " + scenarioArguments[1];
    STARTUPINFOA startup{
        .cb = sizeof(startup), .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = ::GetStdHandle(STD_OUTPUT_HANDLE)};
    PROCESS_INFORMATION child{};
    ::CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &child);
    ::WaitForSingleObject(child.hProcess, INFINITE);
    sayNumber("child", child.dwProcessId);
}

void heap() {
    HANDLE own = say("own-heap", ::HeapCreate(0, 0, 0), 0);
    HANDLE destroyed = ::HeapCreate(0, 0, 0);
    say("HeapAlloc", ::HeapAlloc(own, 0, 1001), 1001);
    say("HeapReAlloc", ::HeapReAlloc(own, 0, ::HeapAlloc(own, 0, 1), 1003), 1003);
    say("malloc", std::malloc(1004), 1004);
    ::HeapReAlloc(own, 0, say("unmoved", ::HeapAlloc(own, 0, 1012), 1012), tooMuch);
    ::HeapAlloc(destroyed, 0, 1013);
    ::HeapDestroy(destroyed);
    ::HeapFree(own, 0, ::HeapAlloc(own, 0, 1014));
}

void failures() {
    say("VirtualAlloc", ::VirtualAlloc(nullptr, tooMuch, MEM_RESERVE, PAGE_NOACCESS), tooMuch);
    say("HeapAlloc", ::HeapAlloc(::GetProcessHeap(), 0, tooMuch), tooMuch);
    say("MapViewOfFile", ::MapViewOfFile(sectionOf(granule), FILE_MAP_READ, 0, 0, 2 * granule), 2 * granule);
    say("after", ::VirtualAlloc(nullptr, 77 * granule, MEM_RESERVE, PAGE_NOACCESS), 77 * granule);
}

void errors() {
    ::SetLastError(1234);
    for (int i = 0; i < 200'000; ++i) {
        ::HeapFree(::GetProcessHeap(), 0, ::HeapAlloc(::GetProcessHeap(), 0, 40));
    }
    ::VirtualFree(::VirtualAlloc(nullptr, granule, MEM_RESERVE, PAGE_NOACCESS), 0, MEM_RELEASE);
    sayNumber("untouched", ::GetLastError());
    sayNumber("no-room", ::VirtualAlloc(nullptr, tooMuch, MEM_RESERVE, PAGE_NOACCESS) ? 0 : ::GetLastError());
    sayNumber("bad-file", ::MapViewOfFile(nullptr, FILE_MAP_READ, 0, 0, 0) ? 0 : ::GetLastError());
}

void plugin() {
    const HMODULE library = ::LoadLibraryA(scenarioArguments[0]);
    reinterpret_cast<void (*)()>(::GetProcAddress(library, "pluginWork"))();
    ::FreeLibrary(library);
}

void rounding() {
    HANDLE heap = ::GetProcessHeap();
    void* const block = say("block", ::HeapAlloc(heap, 0, 33'000), 33'000);
    sayNumber("usable", realHeapSize(heap, block));
    sayNumber("reported", ::HeapSize(heap, 0, block));
    auto* dirty = static_cast<char*>(::HeapAlloc(heap, 0, 1000));
    std::fill_n(dirty, realHeapSize(heap, dirty) - 8, 'x');
    dirty = static_cast<char*>(::HeapReAlloc(heap, HEAP_ZERO_MEMORY, dirty, 1500));
    sayNumber("cleared", std::count(dirty, dirty + ::HeapSize(heap, 0, dirty), 0));
    ULONG mode = 0;
    ::HeapQueryInformation(heap, HeapCompatibilityInformation, &mode, sizeof(mode), nullptr);
    say("mode", heap, mode);
}

std::atomic<bool> isChurning;

DWORD WINAPI churn(void* heap) {
    isChurning = true;
    for (;;) {
        ::HeapFree(heap, 0, ::HeapAlloc(heap, 0, 40));
    }
}

/// Suspends the thread, and resumes it unless it is in the hook, because the system's own code may hold locks.
bool stopsInTheHook(HANDLE thread) {
    const auto hook = reinterpret_cast<std::uintptr_t>(
        ::GetModuleHandleA(sizeof(void*) == 8 ? "fragscope-hook64.dll" : "fragscope-hook32.dll"));
    CONTEXT context{};
    context.ContextFlags = CONTEXT_CONTROL;
    ::SuspendThread(thread);
    ::GetThreadContext(thread, &context);
#ifdef _WIN64
    const auto address = context.Rip;
#else
    const auto address = context.Eip;
#endif
    return address - hook < granule || ::ResumeThread(thread) == static_cast<DWORD>(-1);
}

void killsThreads() {
    constexpr std::size_t victims = 20;
    for (std::size_t i = 0; i < victims; ++i) {
        HANDLE thread = ::CreateThread(nullptr, 0, churn, ::HeapCreate(HEAP_NO_SERIALIZE, 0, 0), 0, nullptr);
        // A thread that is starting runs the hook's DllMain, and would die holding the loader's lock.
        while (!isChurning.exchange(false)) {
            ::Sleep(1);
        }
        while (!stopsInTheHook(thread)) {
            ::Sleep(1);
        }
        ::TerminateThread(thread, 0);
        ::WaitForSingleObject(thread, INFINITE);
    }
    sayNumber("killed", victims);
    for (int i = 0; i < 200'000; ++i) {
        std::free(std::malloc(40));
    }
    say("allocated", ::HeapAlloc(::GetProcessHeap(), 0, 7777), 7777);
}

} // namespace
} // namespace scenario

Scenarios systemScenarios() {
    using namespace scenario;
    // A crash ends the program, and brings up no debugger.
    ::SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* fault) WINAPI -> LONG {
        return ::TerminateProcess(::GetCurrentProcess(), fault->ExceptionRecord->ExceptionCode);
    });
    return {
        {"mappings", mappings}, {"heap", heap},         {"failures", failures},          {"errors", errors},
        {"plugin", plugin},     {"rounding", rounding}, {"kills-threads", killsThreads}, {"newer-calls", newerCalls},
        {"starts", starts}};
}

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/windows/heaps.h"
#include "engine/trace/hook/windows/imports.h"

// The hook's own imports are not patched, so each of these calls the original by its name, and none can re-enter.
namespace fragscope::hook {
namespace {

/// Calls a function without importing it, which the hook cannot do if some system lacks it. It has `replacement`'s
/// type.
template <auto replacement, typename... Arguments>
auto callByName(const char* name, Arguments... arguments) {
    static constinit std::atomic<void*> function = nullptr;
    if (function == nullptr) {
        function = systemFunction(name);
    }
    return reinterpret_cast<decltype(replacement)>(function.load())(arguments...);
}

MEMORY_BASIC_INFORMATION blockAt(const void* address) {
    const KeptError kept;
    MEMORY_BASIC_INFORMATION block{};
    ::VirtualQuery(address, &block, sizeof(block));
    return block;
}

void noteAllocationAt(Call call, const void* address, Caller from) {
    const void* const base = blockAt(address).AllocationBase;
    const char* end = static_cast<const char*>(base);
    for (auto block = blockAt(end); block.AllocationBase == base; block = blockAt(end)) {
        end += block.RegionSize;
    }
    noteMapping(Action::Map, call, toWord(base), toWord(end) - toWord(base), from);
}

FailedRequest failure(Call call, const void* wanted, SIZE_T size) {
    return {.call = call,
            .size = size,
            .error = ::GetLastError(),
            .windowStart = toWord(wanted),
            .windowEnd = wanted ? toWord(wanted) + size : 0};
}

bool isThisProcess(HANDLE process) {
    const KeptError kept;
    return process == nullptr || process == ::GetCurrentProcess() || ::GetProcessId(process) == ::GetCurrentProcessId();
}

void* noteVirtualAlloc(void* start, void* wanted, SIZE_T size, DWORD type, Caller from) {
    const bool reserves = wanted == nullptr || (type & MEM_RESERVE) != 0;
    if (!start) {
        FailedRequest request = failure(Call::VirtualAlloc, wanted, size);
        request.reserveOnly = (type & MEM_COMMIT) == 0;
        request.isChange = !reserves;
        noteFailure(request, from);
    } else if (reserves) {
        noteAllocationAt(Call::VirtualAlloc, start, from);
    } else {
        noteMapping(Action::Change, Call::VirtualAlloc, toWord(start), size, from);
    }
    return start;
}

void* WINAPI virtualAlloc(void* wanted, SIZE_T size, DWORD type, DWORD protection) {
    return noteVirtualAlloc(::VirtualAlloc(wanted, size, type, protection), wanted, size, type, caller());
}

void* WINAPI virtualAllocEx(HANDLE process, void* wanted, SIZE_T size, DWORD type, DWORD protection) {
    void* const start = ::VirtualAllocEx(process, wanted, size, type, protection);
    return isThisProcess(process) ? noteVirtualAlloc(start, wanted, size, type, caller()) : start;
}

void* WINAPI virtualAlloc2(HANDLE process, void* wanted, SIZE_T size, ULONG type, ULONG protection, void* extras,
                           ULONG count) {
    void* const start =
        callByName<virtualAlloc2>("VirtualAlloc2", process, wanted, size, type, protection, extras, count);
    return isThisProcess(process) ? noteVirtualAlloc(start, wanted, size, type, caller()) : start;
}

BOOL freeVirtual(HANDLE process, void* start, SIZE_T size, DWORD type, Caller from) {
    // With these flags, a release only splits or merges placeholders, which stay reserved.
    constexpr DWORD placeholderFlags = 3;
    const bool releases = (type & MEM_RELEASE) != 0 && (type & placeholderFlags) == 0;
    noteMapping(releases ? Action::Unmap : Action::Change, Call::VirtualFree, toWord(start), size, from);
    const BOOL done = ::VirtualFreeEx(process, start, size, type);
    if (done == 0 && releases) {
        noteMapping(Action::KeepMapped, Call::VirtualFree, toWord(start), size, from);
    }
    return done;
}

BOOL WINAPI virtualFree(void* start, SIZE_T size, DWORD type) {
    return freeVirtual(::GetCurrentProcess(), start, size, type, caller());
}

BOOL WINAPI virtualFreeEx(HANDLE process, void* start, SIZE_T size, DWORD type) {
    return isThisProcess(process) ? freeVirtual(process, start, size, type, caller())
                                  : ::VirtualFreeEx(process, start, size, type);
}

void* noteView(void* start, void* wanted, SIZE_T size, Caller from) {
    if (start) {
        noteAllocationAt(Call::MapViewOfFile, start, from);
    } else {
        FailedRequest request = failure(Call::MapViewOfFile, wanted, size);
        request.reserveOnly = true;
        noteFailure(request, from);
    }
    return start;
}

void* WINAPI mapViewOfFile(HANDLE section, DWORD access, DWORD offsetHigh, DWORD offsetLow, SIZE_T size) {
    return noteView(::MapViewOfFile(section, access, offsetHigh, offsetLow, size), nullptr, size, caller());
}

void* WINAPI mapViewOfFileEx(HANDLE section, DWORD access, DWORD offsetHigh, DWORD offsetLow, SIZE_T size,
                             void* wanted) {
    return noteView(::MapViewOfFileEx(section, access, offsetHigh, offsetLow, size, wanted), wanted, size, caller());
}

void* WINAPI mapViewOfFile3(HANDLE section, HANDLE process, void* wanted, ULONG64 offset, SIZE_T size, ULONG type,
                            ULONG protection, void* extras, ULONG count) {
    void* const start = callByName<mapViewOfFile3>("MapViewOfFile3", section, process, wanted, offset, size, type,
                                                   protection, extras, count);
    return isThisProcess(process) ? noteView(start, wanted, size, caller()) : start;
}

template <typename Unmapper>
BOOL unmapView(const void* address, Caller from, const Unmapper& unmap) {
    const Word start = toWord(blockAt(address).AllocationBase);
    noteMapping(Action::Unmap, Call::UnmapViewOfFile, start, 0, from);
    const BOOL done = unmap();
    if (done == 0) {
        noteMapping(Action::KeepMapped, Call::UnmapViewOfFile, start, 0, from);
    }
    return done;
}

BOOL WINAPI unmapViewOfFile(const void* address) {
    return unmapView(address, caller(), [=] { return ::UnmapViewOfFile(address); });
}

BOOL WINAPI unmapViewOfFileEx(void* address, ULONG flags) {
    return unmapView(address, caller(),
                     [=] { return callByName<unmapViewOfFileEx>("UnmapViewOfFileEx", address, flags); });
}

BOOL WINAPI unmapViewOfFile2(HANDLE process, void* address, ULONG flags) {
    const auto unmap = [=] { return callByName<unmapViewOfFile2>("UnmapViewOfFile2", process, address, flags); };
    return isThisProcess(process) ? unmapView(address, caller(), unmap) : unmap();
}

// The heap functions do not set the last error when they run out of memory.
void* WINAPI heapAlloc(HANDLE heap, DWORD flags, SIZE_T size) {
    void* const block = allocateBlock(heap, flags, size);
    block ? noteAllocation(Call::HeapAlloc, heap, block, size, caller())
          : noteFailure({Call::HeapAlloc, size, ERROR_NOT_ENOUGH_MEMORY}, caller());
    return block;
}

void* WINAPI heapReAlloc(HANDLE heap, DWORD flags, void* old, SIZE_T size) {
    const bool staysInPlace = (flags & HEAP_REALLOC_IN_PLACE_ONLY) != 0;
    noteHeapAction(Action::Free, Call::HeapReAlloc, heap, old);
    void* const block = reallocateBlock(heap, flags, old, size);
    if (block) {
        noteAllocation(Call::HeapReAlloc, heap, block, size, caller());
        return block;
    }
    noteHeapAction(Action::KeepAllocated, Call::HeapReAlloc, heap, old);
    // Programs routinely try to resize in place first, so that failure is not reported.
    if (!staysInPlace) {
        noteFailure({Call::HeapReAlloc, size, ERROR_NOT_ENOUGH_MEMORY}, caller());
    }
    return nullptr;
}

BOOL WINAPI heapFree(HANDLE heap, DWORD flags, void* block) {
    if (!block) {
        return ::HeapFree(heap, flags, block);
    }
    noteHeapAction(Action::Free, Call::HeapFree, heap, block);
    const BOOL done = freeBlock(heap, flags, block);
    // Only the low byte of HeapFree's result is set.
    if (static_cast<BOOLEAN>(done) == 0) {
        noteHeapAction(Action::KeepAllocated, Call::HeapFree, heap, block);
    }
    return done;
}

HANDLE WINAPI heapCreate(DWORD options, SIZE_T initialSize, SIZE_T largestSize) {
    HANDLE heap = ::HeapCreate(options, initialSize, largestSize);
    if (heap) {
        noteAllocationAt(Call::HeapCreate, heap, caller());
        adoptHeap(heap);
    } else {
        noteFailure(failure(Call::HeapCreate, nullptr, largestSize > 0 ? largestSize : initialSize), caller());
    }
    return heap;
}

BOOL WINAPI heapDestroy(HANDLE heap) {
    if (heap != nullptr && heap != ::GetProcessHeap()) {
        noteHeapAction(Action::DestroyHeap, Call::HeapDestroy, heap, nullptr);
        noteMapping(Action::Unmap, Call::HeapDestroy, toWord(blockAt(heap).AllocationBase), 0, caller());
        dropHeap(heap);
    }
    return ::HeapDestroy(heap);
}

// A delay-loaded function is found through one of these two, depending on the linker.
FARPROC WINAPI getProcAddress(HMODULE module, const char* name) {
    return reinterpret_cast<FARPROC>(replacementFor(reinterpret_cast<void*>(::GetProcAddress(module, name))));
}

void* WINAPI resolveDelayLoaded(void* module, const void* dll, void* onDllFailure, void* onFailure, void** slot,
                                ULONG flags) {
    void* const function =
        callByName<resolveDelayLoaded>("ResolveDelayLoadedAPI", module, dll, onDllFailure, onFailure, slot, flags);
    const KeptError kept;
    patchSlot(*slot);
    return replacementFor(function);
}

/// A followed child starts suspended, so that the tracer can put the hook in before any of its code runs.
template <typename Letter, typename Startup>
BOOL WINAPI createProcess(const Letter* program, Letter* line, SECURITY_ATTRIBUTES* forProcess,
                          SECURITY_ATTRIBUTES* forThread, BOOL inherits, DWORD flags, void* environment,
                          const Letter* folder, Startup* startup, PROCESS_INFORMATION* child) {
    const bool follows = wants(option::children) && stillHasTracer();
    const BOOL done = callByName<createProcess<Letter, Startup>>(
        sizeof(Letter) == 1 ? "CreateProcessA" : "CreateProcessW", program, line, forProcess, forThread, inherits,
        flags | (follows ? CREATE_SUSPENDED : 0), environment, folder, startup, child);
    const KeptError kept;
    countChild(done != 0 ? 1 : 0);
    if (done != 0 && follows) {
        if (send({RecordType::Child}, std::array<Word, 2>{child->dwProcessId, child->dwThreadId})) {
            awaitTracer();
        }
        if ((flags & CREATE_SUSPENDED) == 0) {
            ::ResumeThread(child->hThread);
        }
    }
    return done;
}

template <typename Function>
Replacement replacing(const char* name, Function* function) {
    return {name, reinterpret_cast<void*>(function)};
}

} // namespace

std::span<const Replacement> replacements() {
    static const std::array all{replacing("VirtualAlloc", virtualAlloc),
                                replacing("VirtualAllocEx", virtualAllocEx),
                                replacing("VirtualAlloc2", virtualAlloc2),
                                replacing("VirtualFree", virtualFree),
                                replacing("VirtualFreeEx", virtualFreeEx),
                                replacing("MapViewOfFile", mapViewOfFile),
                                replacing("MapViewOfFileEx", mapViewOfFileEx),
                                replacing("MapViewOfFile3", mapViewOfFile3),
                                replacing("UnmapViewOfFile", unmapViewOfFile),
                                replacing("UnmapViewOfFileEx", unmapViewOfFileEx),
                                replacing("UnmapViewOfFile2", unmapViewOfFile2),
                                replacing("HeapAlloc", heapAlloc),
                                replacing("HeapReAlloc", heapReAlloc),
                                replacing("HeapFree", heapFree),
                                replacing("HeapCreate", heapCreate),
                                replacing("HeapDestroy", heapDestroy),
                                replacing("HeapSize", sizeOfBlock),
                                replacing("GetProcAddress", getProcAddress),
                                replacing("ResolveDelayLoadedAPI", resolveDelayLoaded),
                                replacing("CreateProcessA", createProcess<char, STARTUPINFOA>),
                                replacing("CreateProcessW", createProcess<wchar_t, STARTUPINFOW>)};
    return all;
}

} // namespace fragscope::hook

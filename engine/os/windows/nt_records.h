#pragma once

#include <windows.h>
#include <winternl.h>

#include <array>

/// What ntdll's queries give. Microsoft's own header leaves most of these fields unnamed.
namespace fragscope::nt {

constexpr auto processBasics = static_cast<PROCESSINFOCLASS>(0);
constexpr auto processMemoryCounters = static_cast<PROCESSINFOCLASS>(3);
constexpr auto threadBasics = static_cast<THREADINFOCLASS>(0);

struct MemoryCounters {
    SIZE_T peakVirtualSize;
    SIZE_T virtualSize;
    ULONG pageFaultCount;
    SIZE_T peakWorkingSet;
    SIZE_T workingSet;
    std::array<SIZE_T, 4> poolQuotas;
    SIZE_T commitCharge;
    SIZE_T peakCommitCharge;
};

struct ProcessBasics {
    NTSTATUS exitStatus;
    void* peb;
    ULONG_PTR affinity;
    LONG basePriority;
    ULONG_PTR pid;
    ULONG_PTR parentPid;
};

struct ThreadBasics {
    NTSTATUS exitStatus;
    void* teb;
    CLIENT_ID id;
    ULONG_PTR affinity;
    LONG priority;
    LONG basePriority;
};

/// An entry of the system's list of processes. One SYSTEM_THREAD_INFORMATION for each of its threads follows it.
struct ListedProcess {
    ULONG nextEntryOffset;
    ULONG threadCount;
    LONGLONG privateWorkingSet;
    std::array<LONGLONG, 2> faultsAndCycles;
    LONGLONG createTime;
    std::array<LONGLONG, 2> userAndKernelTime;
    UNICODE_STRING imageName;
    LONG basePriority;
    HANDLE pid;
    HANDLE parentPid;
    ULONG handleCount;
    ULONG sessionId;
    ULONG_PTR key;
    MemoryCounters memory;
    SIZE_T privatePageCount;
    std::array<LONGLONG, 6> inputAndOutput;
};

static_assert(sizeof(ListedProcess) == sizeof(SYSTEM_PROCESS_INFORMATION));
static_assert(sizeof(ProcessBasics) == sizeof(PROCESS_BASIC_INFORMATION));

} // namespace fragscope::nt

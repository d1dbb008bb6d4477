#pragma once

#include <windows.h>
#include <winternl.h>

/// The room that a heap really gave a block. The hook's HeapSize gives the size that was asked for, and GetProcAddress
/// hands out the hook's, so this asks the loader.
inline SIZE_T realHeapSize(HANDLE heap, const void* block) {
    const HMODULE ntdll = ::GetModuleHandleA("ntdll.dll");
    const auto lookUp = reinterpret_cast<NTSTATUS(WINAPI*)(HMODULE, const ANSI_STRING*, ULONG, void*)>(
        reinterpret_cast<void (*)()>(::GetProcAddress(ntdll, "LdrGetProcedureAddress")));
    char name[] = "RtlSizeHeap"; // NOLINT(modernize-avoid-c-arrays): ANSI_STRING needs a buffer that is not const
    const ANSI_STRING wanted{sizeof(name) - 1, sizeof(name), name};
    SIZE_T(WINAPI * sizeOf)(HANDLE, DWORD, const void*) = nullptr;
    lookUp(ntdll, &wanted, 0, static_cast<void*>(&sizeOf));
    return sizeOf(heap, 0, block);
}

#pragma once

#include "engine/base/enum_names.h"

#include <cstdint>

namespace fragscope {

// What the hook and the engine both speak of. Saved files hold the numbers of Call and Action, so add only at the end.

enum class Call : std::uint8_t {
    Mmap,
    Munmap,
    Mremap,
    Brk,
    PthreadCreate,
    Exec,
    Malloc,
    Calloc,
    Realloc,
    Memalign,
    Free,
    VirtualAlloc,
    VirtualFree,
    MapViewOfFile,
    UnmapViewOfFile,
    HeapAlloc,
    HeapReAlloc,
    HeapFree,
    HeapCreate,
    HeapDestroy,
};

template <>
inline constexpr std::array enumNames<Call>{
    "mmap",      "munmap",       "mremap",      "brk",           "pthread_create",
    "exec",      "malloc",       "calloc",      "realloc",       "memalign",
    "free",      "VirtualAlloc", "VirtualFree", "MapViewOfFile", "UnmapViewOfFile",
    "HeapAlloc", "HeapReAlloc",  "HeapFree",    "HeapCreate",    "HeapDestroy"};

/// What a call did. A release is recorded before the call, since another thread may get the address at once, so a
/// Keep takes back the thread's last one when the call then fails.
enum class Action : std::uint8_t {
    Map,
    /// With no size, all of the mapping that starts there.
    Unmap,
    KeepMapped,
    /// Commits or decommits addresses that stay reserved.
    Change,
    Allocate,
    Free,
    KeepAllocated,
    /// Frees every block of the heap, or with no heap, of all.
    DestroyHeap,
};

template <>
inline constexpr std::array enumNames<Action>{"map",      "unmap", "keep mapped",    "change",
                                              "allocate", "free",  "keep allocated", "destroy heap"};

constexpr bool concernsHeap(Action action) {
    return action >= Action::Allocate;
}

/// The first three are as Windows reports them.
enum class HeapMode : std::uint8_t { Standard, LookAside, LowFragmentation, Glibc, GlibcFixed, OtherAllocator };

// With its type deduced, GCC 12 makes it writable in some files and not in others, which MinGW cannot link.
template <>
inline constexpr std::array<const char*, 6> enumNames<HeapMode>{
    "standard", "look-aside", "low-fragmentation", "glibc", "glibc, fixed settings", "another allocator"};

} // namespace fragscope

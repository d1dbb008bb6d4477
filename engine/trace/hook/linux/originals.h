#pragma once

#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace fragscope::hook {

/// The function that each hooked name would resolve to without the hook. The allocator need not be glibc's.
struct Originals {
    void* (*malloc)(std::size_t);
    void* (*calloc)(std::size_t, std::size_t);
    void* (*realloc)(void*, std::size_t);
    void (*free)(void*);
    void* (*memalign)(std::size_t, std::size_t);
    void* (*alignedAlloc)(std::size_t, std::size_t);
    int (*posixMemalign)(void**, std::size_t, std::size_t);
    void* (*valloc)(std::size_t);
    void* (*pvalloc)(std::size_t);

    void* (*mmap)(void*, std::size_t, int, int, int, off_t);
    void* (*mmap64)(void*, std::size_t, int, int, int, off64_t);
    int (*munmap)(void*, std::size_t);
    void* (*mremap)(void*, std::size_t, std::size_t, int, ...);
    int (*mprotect)(void*, std::size_t, int);
    int (*brk)(void*);
    void* (*sbrk)(intptr_t);

    int (*pthreadCreate)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
    pid_t (*fork)();
    int (*system)(const char*);
    std::FILE* (*popen)(const char*, const char*);
    decltype(&::posix_spawn) spawn;
    decltype(&::posix_spawn) spawnFromPath;
    int (*dlclose)(void*);
    int (*execve)(const char*, char* const*, char* const*);
    int (*execvpe)(const char*, char* const*, char* const*);
    void (*exitAtOnce)(int);

    // These are not hooked. Before glibc 2.34 they come with pthread_create, in a library that may be loaded late.
    decltype(&::pthread_attr_init) initAttributes;
    decltype(&::pthread_attr_getstack) getStack;
    decltype(&::pthread_attr_getstacksize) getStackSize;
    decltype(&::pthread_attr_getguardsize) getGuardSize;
};

inline constinit Originals original{};
inline constinit std::atomic<bool> isReady = false;

void getReady();

/// Every hooked function calls this first, as any of them may be the first to run.
inline void ensureReady() {
    if (!isReady.load(std::memory_order_acquire)) [[unlikely]] {
        getReady();
    }
}

/// Whether the program's calls reach the hook by themselves, because the loader looks there before the C library.
inline constinit bool isInterposed = false;

/// The function that a name would resolve to if neither the hook nor the program itself defined it, or null.
void* findOriginal(const char* name);
void findOriginals();
void findThreadOriginals();
bool isInGlibc(const void* code);
/// Whether a call from `code` is an allocator calling its own functions. glibc's never does so through the hook.
bool isInOtherAllocator(const void* code);

inline std::uint64_t inPages(std::uint64_t size) {
    const auto pageSize = static_cast<std::uint64_t>(::getpagesize());
    return (size + pageSize - 1) & ~(pageSize - 1);
}

} // namespace fragscope::hook

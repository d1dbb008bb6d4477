#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/glibc_heap.h"
#include "engine/trace/hook/linux/hooked_call.h"
#include "engine/trace/hook/linux/originals.h"

#include <sys/syscall.h>

#include <cerrno>
#include <cstdarg>

namespace fragscope::hook {
namespace {

/// MREMAP_DONTUNMAP, which older headers lack.
constexpr int remapAndKeep = 4;

FailedRequest failure(Call call, Word size) {
    return {call, size, static_cast<Word>(errno)};
}

void* noteMmap(void* mapped, void* wanted, std::size_t size, int protection, int flags, Caller from) {
    if (mapped != MAP_FAILED) {
        noteMapping(Action::Map, Call::Mmap, toWord(mapped), inPages(size), from);
        return mapped;
    }
    FailedRequest request = failure(Call::Mmap, size);
    request.reserveOnly = (protection & PROT_WRITE) == 0;
    request.isChange = (flags & MAP_FIXED) != 0;
    if ((flags & MAP_FIXED_NOREPLACE) != 0) {
        request.windowStart = toWord(wanted);
        request.windowEnd = toWord(wanted) + inPages(size);
    }
#ifdef __x86_64__
    if ((flags & MAP_32BIT) != 0 && request.windowEnd == 0) {
        request.windowStart = Word{1} << 30;
        request.windowEnd = Word{2} << 30;
    }
#endif
    noteFailure(request, from);
    return mapped;
}

void noteBreakFailure(Word wantedEnd, Caller from) {
    if (const Word start = inPages(toWord(original.sbrk(0))); wantedEnd > start) {
        FailedRequest request = failure(Call::Brk, wantedEnd - start);
        request.windowStart = start;
        request.windowEnd = inPages(wantedEnd);
        noteFailure(request, from);
    }
}

} // namespace
} // namespace fragscope::hook

using fragscope::Action;
using fragscope::Call;
using namespace fragscope::hook;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): glibc's functions
extern "C" {

void* mmap(void* wanted, std::size_t size, int protection, int flags, int file, off_t offset) noexcept {
    ensureReady();
    const HookedCall scope(caller());
    void* const mapped = original.mmap(wanted, size, protection, flags, file, offset);
    return noteMmap(mapped, wanted, size, protection, flags, caller());
}

void* mmap64(void* wanted, std::size_t size, int protection, int flags, int file, off64_t offset) noexcept {
    ensureReady();
    const HookedCall scope(caller());
    void* const mapped = original.mmap64(wanted, size, protection, flags, file, offset);
    return noteMmap(mapped, wanted, size, protection, flags, caller());
}

int munmap(void* start, std::size_t size) noexcept {
    ensureReady();
    {
        // The scope ends before the system call. Most signals arrive as that returns, when the event is already sent.
        const HookedCall scope(caller());
        noteMapping(Action::Unmap, Call::Munmap, toWord(start), inPages(size), caller());
    }
    const int result = original.munmap(start, size);
    if (result != 0) {
        noteMapping(Action::KeepMapped, Call::Munmap, toWord(start), inPages(size), caller());
    }
    if (result != 0 && errno == ENOMEM) {
        noteFailure(failure(Call::Munmap, size), caller());
    }
    return result;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions)
void* mremap(void* old, std::size_t oldSize, std::size_t size, int flags, ...) noexcept {
    ensureReady();
    const HookedCall scope(caller());
    std::va_list rest;
    va_start(rest, flags);
    void* const wanted = (flags & (MREMAP_FIXED | remapAndKeep)) != 0 ? va_arg(rest, void*) : nullptr;
    va_end(rest);
    const bool releases = oldSize > 0 && (flags & remapAndKeep) == 0;
    if (releases) {
        noteMapping(Action::Unmap, Call::Mremap, toWord(old), inPages(oldSize), caller());
    }
    void* const mapped = original.mremap(old, oldSize, size, flags, wanted);
    if (mapped != MAP_FAILED) {
        noteMapping(Action::Map, Call::Mremap, toWord(mapped), inPages(size), caller());
        return mapped;
    }
    if (releases) {
        noteMapping(Action::KeepMapped, Call::Mremap, toWord(old), inPages(oldSize), caller());
    }
    FailedRequest request = failure(Call::Mremap, size);
    if ((flags & MREMAP_MAYMOVE) == 0 && size > oldSize) {
        request.windowStart = toWord(old) + inPages(oldSize);
        request.windowEnd = toWord(old) + inPages(size);
        request.size = request.windowEnd - request.windowStart;
    }
    noteFailure(request, caller());
    return mapped;
}

// A sanitizer calls this before the hook can look up the original, and collectors call it from signal handlers.
int mprotect(void* start, std::size_t size, int protection) noexcept {
    if (!isReady.load(std::memory_order_acquire)) {
        return static_cast<int>(::syscall(SYS_mprotect, start, size, protection));
    }
    const int result = original.mprotect(start, size, protection);
    if (result != 0 && errno == ENOMEM) {
        FailedRequest request = failure(Call::Mprotect, size);
        request.isChange = true;
        request.reserveOnly = (protection & PROT_WRITE) == 0;
        noteFailure(request, caller());
    }
    return result;
}

void* sbrk(intptr_t change) noexcept {
    ensureReady();
    const HookedCall scope(caller());
    void* const before = original.sbrk(change);
    if (before != MAP_FAILED) {
        noteBreak(Call::Brk, caller());
    } else if (change > 0) {
        noteBreakFailure(toWord(original.sbrk(0)) + static_cast<Word>(change), caller());
    }
    return before;
}

int brk(void* end) noexcept {
    ensureReady();
    const HookedCall scope(caller());
    const int result = original.brk(end);
    if (result == 0) {
        noteBreak(Call::Brk, caller());
    } else {
        noteBreakFailure(toWord(end), caller());
    }
    return result;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/glibc_heap.h"
#include "engine/trace/hook/linux/hooked_call.h"
#include "engine/trace/hook/linux/originals.h"
#include "engine/trace/hook/linux/patches.h"
#include "engine/trace/hook/size_classes.h"

#include <cerrno>

namespace fragscope::hook {
namespace {

/// When one allocator function calls another, only the outer call is traced.
bool isTraced(const HookedCall& scope) {
    return !scope.isNested() && wants(option::mappings);
}

std::size_t granted(std::size_t size) {
    return roundsRequests.load(std::memory_order_relaxed) ? roundedToClass(size) : size;
}

/// On overflow it returns SIZE_MAX, which every allocator refuses.
std::size_t product(std::size_t count, std::size_t size) {
    std::size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

void noteResult(Call call, const void* block, std::size_t size, int error, Caller from) {
    if (block) {
        noteMappingBehind(call, block, from);
        noteAllocation(call, nullptr, block, size, from);
    } else if (size > 0) {
        noteFailure({call, size, static_cast<Word>(error)}, from);
    }
}

/// `callOriginal` takes the size to ask for.
template <typename Original>
void* allocate(Call call, std::size_t size, Caller from, const Original& callOriginal) {
    ensureReady();
    const HookedCall scope(from);
    void* const block = callOriginal(granted(size));
    if (isTraced(scope)) {
        noteResult(call, block, size, block ? 0 : errno, from);
    }
    return block;
}

void* reallocate(void* old, std::size_t size, Caller from) {
    if (!old) {
        return allocate(Call::Realloc, size, from, [](std::size_t asked) { return original.realloc(nullptr, asked); });
    }
    ensureReady();
    const HookedCall scope(from);
    if (!isTraced(scope)) {
        return original.realloc(old, granted(size));
    }
    noteHeapAction(Action::Free, Call::Realloc, nullptr, old);
    const bool wasMapped = noteUnmappingBehind(Call::Realloc, old, from);
    void* const block = original.realloc(old, granted(size));
    if (!block && size > 0) {
        noteHeapAction(Action::KeepAllocated, Call::Realloc, nullptr, old);
        if (wasMapped) {
            noteMapping(Action::KeepMapped, Call::Realloc, 0, 0, from);
        }
    }
    noteResult(Call::Realloc, block, size, errno, from);
    return block;
}

} // namespace
} // namespace fragscope::hook

using fragscope::Action;
using fragscope::Call;
using namespace fragscope::hook;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): glibc's functions
extern "C" {

void* malloc(std::size_t size) noexcept {
    return allocate(Call::Malloc, size, caller(), [](std::size_t asked) { return original.malloc(asked); });
}

void* calloc(std::size_t count, std::size_t size) noexcept {
    return allocate(Call::Calloc, product(count, size), caller(),
                    [](std::size_t asked) { return original.calloc(1, asked); });
}

void* realloc(void* old, std::size_t size) noexcept {
    return reallocate(old, size, caller());
}

void* reallocarray(void* old, std::size_t count, std::size_t size) noexcept {
    return reallocate(old, product(count, size), caller());
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
    return allocate(Call::Memalign, size, caller(),
                    [=](std::size_t asked) { return original.memalign(alignment, asked); });
}

// Its size may have to be a multiple of the alignment, so it is not rounded.
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return allocate(Call::Memalign, size, caller(),
                    [=](std::size_t) { return original.alignedAlloc(alignment, size); });
}

void* valloc(std::size_t size) noexcept {
    return allocate(Call::Memalign, size, caller(), [](std::size_t asked) { return original.valloc(asked); });
}

void* pvalloc(std::size_t size) noexcept {
    return allocate(Call::Memalign, size, caller(), [](std::size_t asked) { return original.pvalloc(asked); });
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
    ensureReady();
    const HookedCall scope(caller());
    const int error = original.posixMemalign(block, alignment, granted(size));
    if (isTraced(scope)) {
        noteResult(Call::Memalign, error == 0 ? *block : nullptr, size, error, caller());
    }
    return error;
}

void free(void* block) noexcept {
    // This runs even for null. glibc frees null as each thread ends, which is the last chance to count the thread's
    // abandoned calls.
    const HookedCall scope(caller());
    if (!block) {
        return;
    }
    ensureReady();
    // Of the hooked functions, this is the one that a busy program always calls and a signal handler may not.
    unpatchIfAbandoned();
    if (!isTraced(scope)) {
        original.free(block);
        return;
    }
    // noteHeapAction() checks this too, but the call alone is a tenth of the hook's cost when only mappings are traced.
    if (wants(option::heap)) {
        noteHeapAction(Action::Free, Call::Free, nullptr, block);
    }
    noteUnmappingBehind(Call::Free, block, caller());
    original.free(block);
    noteBreak(Call::Free, caller());
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

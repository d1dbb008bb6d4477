#include "engine/capi/own_heap.h"
#include "engine/capi/own_system.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

namespace fragscope::capi {
namespace {

/// The host's signal handlers may also run on this stack.
constexpr std::size_t stackSize = mebibyte;

struct Call {
    void (*work)(void*) = nullptr;
    void* argument = nullptr;
    ucontext_t caller{};
    ucontext_t callee{};
    void* stack = nullptr;
};

Call& currentCall() {
    static Call call;
    return call;
}

void enter() {
    currentCall().work(currentCall().argument);
}

} // namespace

std::byte* mapOwnPages(std::size_t size) {
    void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return nullptr;
    }
    // The kernel merges adjacent mappings only if all their flags match. These two are harmless and rare together.
    ::madvise(start, size, MADV_DONTDUMP);
    ::madvise(start, size, MADV_RANDOM);
    return static_cast<std::byte*>(start);
}

void unmapOwnPages(std::byte* start, std::size_t size) {
    ::munmap(start, size);
}

bool runOnOwnStack(void (*work)(void*), void* argument) {
    Call& call = currentCall();
    call.stack = call.stack ? call.stack : ownHeap().allocate(stackSize);
    if (!call.stack || ::getcontext(&call.callee) != 0) {
        return false;
    }
    call.work = work;
    call.argument = argument;
    call.callee.uc_stack = {.ss_sp = call.stack, .ss_size = stackSize};
    call.callee.uc_link = &call.caller;
    ::makecontext(&call.callee, enter, 0);
    return ::swapcontext(&call.caller, &call.callee) == 0;
}

Pid ownPid() {
    return static_cast<Pid>(::getpid());
}

} // namespace fragscope::capi

#include "engine/capi/own_system.h"

#include <windows.h>

namespace fragscope::capi {
namespace {

constexpr std::size_t stackSize = mebibyte;

struct Call {
    void (*work)(void*) = nullptr;
    void* argument = nullptr;
    void* caller = nullptr;
    void* callee = nullptr;
};

void WINAPI serve(void* shared) {
    for (const Call& call = *static_cast<const Call*>(shared);; ::SwitchToFiber(call.caller)) {
        call.work(call.argument);
    }
}

} // namespace

std::byte* mapOwnPages(std::size_t size) {
    return static_cast<std::byte*>(::VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void unmapOwnPages(std::byte* start, std::size_t /*size*/) {
    ::VirtualFree(start, 0, MEM_RELEASE);
}

bool runOnOwnStack(void (*work)(void*), void* argument) {
    static Call call;
    call.callee = call.callee ? call.callee : ::CreateFiberEx(0, stackSize, FIBER_FLAG_FLOAT_SWITCH, serve, &call);
    const bool wasFiber = ::IsThreadAFiber() != 0;
    call.caller = wasFiber ? ::GetCurrentFiber() : ::ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH);
    const bool ready = call.callee != nullptr && call.caller != nullptr;
    if (ready) {
        call.work = work;
        call.argument = argument;
        ::SwitchToFiber(call.callee);
    }
    if (!wasFiber) {
        ::ConvertFiberToThread();
    }
    return ready;
}

Pid ownPid() {
    return ::GetCurrentProcessId();
}

} // namespace fragscope::capi

#include "engine/trace/hook/system.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/windows/heaps.h"
#include "engine/trace/hook/windows/imports.h"
#include "engine/trace/hook/windows/names.h"

#include <algorithm>

namespace fragscope::hook {
namespace {

constinit HANDLE wakeEvent = nullptr;
constinit HANDLE tracer = nullptr;

/// There is no ring if a program links the hook and runs without the tracer.
void attach() {
    HANDLE section = ::OpenFileMappingW(FILE_MAP_WRITE, FALSE, objectName(L"ring", ::GetCurrentProcessId()).data());
    if (!section) {
        return;
    }
    auto* const ring = static_cast<Ring*>(::MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0));
    ::CloseHandle(section);
    if (ring) {
        wakeEvent = ::OpenEventW(EVENT_MODIFY_STATE, FALSE, objectName(L"wake", ::GetCurrentProcessId()).data());
        tracer = ::OpenProcess(SYNCHRONIZE, FALSE, ring->tracerPid);
        connect(*ring);
    }
}

// This runs under the loader lock, so it must load nothing.
void onLoad(HMODULE hook) {
    HMODULE pinned = nullptr;
    ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                         reinterpret_cast<const wchar_t*>(hook), &pinned);
    attach();
    if (wants(option::lowFrag)) {
        useLowFragEverywhere();
    }
    reportHeaps();
    patchModules(hook);
    sendStart();
}

void onExit() {
    reportHeaps();
    sendExit();
}

} // namespace

std::size_t unwind(Caller from, std::span<Word> frames) {
    constexpr std::size_t mostOwnFrames = 6;
    std::array<void*, mostOwnFrames + deepestStack> all;
    const auto taken = std::span(all).first(
        ::RtlCaptureStackBackTrace(0, static_cast<DWORD>(mostOwnFrames + frames.size()), all.data(), nullptr));
    std::span outer(std::ranges::find(taken, from.returnAddress), taken.end());
    outer = {outer.begin(), std::ranges::find(outer, nullptr)};
    outer = outer.first(std::min(outer.size(), frames.size()));
    frames[0] = toWord(from.returnAddress);
    std::ranges::transform(outer, frames.begin(), toWord);
    return std::max<std::size_t>(outer.size(), 1);
}

// On Windows, patchModules() announces each module as it is loaded.
void announceModulesOf(std::span<const Word> /*frames*/) {}

bool meansNoRoom(Word error) {
    return error == ERROR_NOT_ENOUGH_MEMORY || error == ERROR_OUTOFMEMORY || error == ERROR_COMMITMENT_LIMIT;
}

Word threadId() {
    return ::GetCurrentThreadId();
}

Word microsecondsSince1970() {
    constexpr Word from1601To1970 = 11'644'473'600'000'000;
    FILETIME time{};
    ::GetSystemTimeAsFileTime(&time);
    return (Word{time.dwHighDateTime} << 32 | time.dwLowDateTime) / 10 - from1601To1970;
}

Word steadyMicroseconds() {
    return ::GetTickCount64() * 1000;
}

void wakeTracer(Ring& ring) {
    if (ring.readerIsIdle.exchange(0) != 0) {
        const KeptError kept;
        ::SetEvent(wakeEvent);
    }
}

void nap() {
    ::Sleep(1);
}

bool tracerIsAlive(const Ring& ring) {
    const KeptError kept;
    return ring.tracerPid != 0 && ::WaitForSingleObject(tracer, 0) == WAIT_TIMEOUT;
}

} // namespace fragscope::hook

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the system's name
extern "C" BOOL WINAPI DllMain(HINSTANCE hook, DWORD reason, void* /*reserved*/) {
    using namespace fragscope::hook;
    const KeptError kept;
    if (reason == DLL_PROCESS_ATTACH) {
        onLoad(hook);
    } else if (reason == DLL_PROCESS_DETACH) {
        onExit();
    }
    return TRUE;
}

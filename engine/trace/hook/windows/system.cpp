#include "engine/trace/hook/system.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/windows/heaps.h"
#include "engine/trace/hook/windows/imports.h"
#include "engine/trace/hook/windows/names.h"

#include <algorithm>

namespace fragscope::hook {
namespace {

constinit HMODULE self = nullptr;
/// A process keeps one ring, which each later trace uses again. The open handle keeps the ring's name alive.
constinit HANDLE section = nullptr;
constinit Ring* sharedRing = nullptr;
constinit std::atomic<std::uint32_t> knownPulse = 0;
constinit HANDLE wakeEvent = nullptr;
constinit std::atomic<HANDLE> tracer = nullptr;
/// The hook was loaded only to be joined, so it takes its patches out when the tracer goes.
constinit bool isGuest = false;

/// The ring, if a tracer has laid it out since the last call. There is none if a program only links the hook.
Ring* newRing() {
    if (!section) {
        section = ::OpenFileMappingW(FILE_MAP_WRITE, FALSE, objectName(L"ring", ::GetCurrentProcessId()).data());
        sharedRing = section ? static_cast<Ring*>(::MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0)) : nullptr;
        wakeEvent = section
                        ? ::OpenEventW(EVENT_MODIFY_STATE, FALSE, objectName(L"wake", ::GetCurrentProcessId()).data())
                        : nullptr;
    }
    const std::uint32_t pulse = sharedRing ? sharedRing->pulse.load() : 0;
    return pulse != 0 && knownPulse.exchange(pulse) != pulse ? sharedRing : nullptr;
}

/// Its end makes the loader call DllMain, which is where the patches come out.
DWORD WINAPI awaitEndOfTrace(void* /*argument*/) {
    for (const std::uint32_t pulse = knownPulse; stillHasTracer() && knownPulse == pulse;) {
        ::WaitForSingleObject(tracer, 50);
    }
    return 0;
}

// No event is sent until every module is patched, or a block could be seen allocated and not seen freed.
void attach(Ring& ring) {
    const bool isLate = (ring.options & option::late) != 0;
    connection.options = 0;
    connection.ring = nullptr;
    ::CloseHandle(tracer.exchange(::OpenProcess(SYNCHRONIZE, FALSE, ring.tracerPid)));
    patchModules(self);
    if (!connect(ring, announceModules)) {
        ring.answer = Answer::Refused;
        return;
    }
    if (wants(option::lowFrag)) {
        useLowFragEverywhere();
    }
    reportHeaps();
    if (isLate) {
        ::CloseHandle(::CreateThread(nullptr, 0, awaitEndOfTrace, nullptr, 0, nullptr));
    } else {
        sendStart();
    }
}

// These run under the loader lock, so they must load nothing, and never run at the same time.
void onLoad(HMODULE hook) {
    ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                         reinterpret_cast<const wchar_t*>(hook), &self);
    if (Ring* const ring = newRing()) {
        isGuest = (ring->options & option::late) != 0;
        attach(*ring);
    } else {
        patchModules(self);
    }
}

/// To join a process that has the hook already, the tracer starts a thread in it.
void onThreadStartOrEnd() {
    if (Ring* const ring = newRing()) {
        attach(*ring);
    } else if (isGuest && !stillHasTracer()) {
        unpatchModules();
    }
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

// On Windows, each module is announced at the start or as it is loaded.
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
    return ring.tracerPid != 0 && ring.pulse == knownPulse && ::WaitForSingleObject(tracer, 0) == WAIT_TIMEOUT;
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
    } else {
        onThreadStartOrEnd();
    }
    return TRUE;
}

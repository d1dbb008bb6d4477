#include "engine/trace/linux/join.h"

#include "engine/memory/linux/live_memory.h"
#include "engine/trace/linux/target_code.h"
#include "engine/trace/linux/x86/stopped_thread.h"

#include <dlfcn.h>

#include <future>

namespace fragscope {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration longestSearch = std::chrono::seconds(5);
/// The loader needs a fraction of this.
constexpr Bytes stackNeeded = 64 * kibibyte;

tl::unexpected<Error> failAsDenied(const Capture& running) {
    return failToJoin(running, Cause::Denied, "that takes a debugger's permission",
                      "Run fragscope as root, or with CAP_SYS_PTRACE.");
}

// Before 2.34, dlopen is in a library that the program may not have, and glibc has its own.
DetourMessage messageFor(const TargetCode& code, const Joinable& target, int ringId) {
    constexpr std::uint64_t asForAProgram = 0x80000000;
    const Address internalOpen = code.functionOfGlibc("__libc_dlopen_mode");
    DetourMessage message{.errnoLocation = code.functionOfGlibc("__errno_location"),
                          .createThread = code.functionOfGlibc("pthread_create"),
                          .detachThread = code.functionOfGlibc("pthread_detach"),
                          .openLibrary = internalOpen != 0 ? internalOpen : code.functionOfGlibc("dlopen"),
                          .findSymbol = code.functionOfGlibc(internalOpen != 0 ? "__libc_dlsym" : "dlsym"),
                          .openMode = RTLD_NOW | (internalOpen != 0 ? asForAProgram : 0),
                          .ringId = static_cast<std::uint64_t>(ringId)};
    target.hook.native().copy(message.path.data(), message.path.size() - 1);
    return message;
}

/// Those that sleep come first: they are the likeliest to be safe, and have nothing to lose by a pause.
std::vector<std::uint32_t> threadsToTry(const ProcDir& folder) {
    std::array<std::vector<std::uint32_t>, 2> byState;
    for (const std::uint32_t thread : folder.numberedEntries("task")) {
        const std::string stat = folder.read("task/" + std::to_string(thread) + "/stat").value_or("");
        const std::string_view state = std::string_view(stat).substr(stat.rfind(')') + 1, 2);
        if (state == " S" || state == " R") {
            byState[state == " S" ? 0 : 1].push_back(thread);
        }
    }
    byState[0].insert(byState[0].end(), byState[1].begin(), byState[1].end());
    return byState[0];
}

bool hasRoomBelow(const Capture& running, Address stackPointer) {
    const Region& stack = running.regionHolding(stackPointer);
    return stack.role == Role::Stack && (stack.growsDown || stackPointer - stack.range.start >= stackNeeded);
}

Result<void> sendAThread(const Capture& running, const ProcDir& folder, TargetCode& code,
                         const DetourMessage& message) {
    const int bits = running.process().bits.value_or(64);
    const Address place = code.spareCode(detourCode(bits).size());
    if (place == 0 || message.errnoLocation == 0 || message.openLibrary == 0 || message.findSymbol == 0 ||
        !__builtin_cpu_supports("xsave")) {
        return failToJoin(running, Cause::BadInput, "its C library or this processor lacks what joining takes");
    }
    for (const auto start = Clock::now(); Clock::now() < start + longestSearch;) {
        const std::vector<std::uint32_t> threads = threadsToTry(folder);
        if (threads.empty() && !folder.read("stat")) {
            return failToJoin(running, Cause::TargetGone, "it has exited");
        }
        for (const std::uint32_t id : threads) {
            const auto thread = StoppedThread::stop(static_cast<pid_t>(id), bits);
            if (!thread && thread.error() == EPERM && threads.size() == 1) {
                return failAsDenied(running);
            }
            if (!thread ||
                !isSafePoint(code.stackOf((*thread)->registersInDwarfOrder()), (*thread)->isWaitingFreely()) ||
                !hasRoomBelow(running, (*thread)->stackPointer())) {
                continue;
            }
            // Another thread may hold the loader's lock, and wait for one that this thread holds. So where there are
            // others, a new thread does the loading. A program with one thread is spared the cost of ever having two.
            DetourMessage own = message;
            own.createThread = folder.numberedEntries("task").size() > 1 ? message.createThread : 0;
            if ((*thread)->sendOnDetour(place, own)) {
                return {};
            }
        }
        std::this_thread::sleep_for(std::chrono::microseconds(200) + (Clock::now() - start) / 100);
    }
    return failToJoin(running, Cause::System,
                      "none of its threads came to a point where it surely holds no lock of malloc's or the loader's",
                      "Try again while it is less busy.");
}

} // namespace

Result<void> loadHook(const Capture& running, const ProcDir& folder, const Joinable& target, int ringId) {
    const auto memory = LiveMemory::open(folder);
    if (!memory) {
        return failAsDenied(running);
    }
    TargetCode code(running, *memory);
    // On a thread of its own, whose end lets go of any thread that never stopped.
    return std::async(std::launch::async, sendAThread, std::cref(running), std::cref(folder), std::ref(code),
                      messageFor(code, target, ringId))
        .get();
}

} // namespace fragscope

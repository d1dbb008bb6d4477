#include "engine/trace/hook/linux/unwind.h"

#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/linux/modules.h"
#include "engine/trace/hook/linux/originals.h"
#include "engine/trace/hook/stacks.h"

#include <sys/syscall.h>
#include <unwind.h>

// Stacks come from the unwind tables, through the hook's own copy of libgcc. Its unwinder takes microseconds, so on x86
// the rule for each address is cached. A stack of known addresses then takes a few loads per frame.

namespace fragscope::hook {
namespace {

/// While a module is being unloaded, another may be loaded at the same addresses, so the cached rules are not used.
constinit std::atomic<int> unloadsUnderWay = 0;
constinit std::atomic<Word> lastUnloadBegan = 0;

[[gnu::noinline]] std::size_t unwindSlowly(Caller from, std::span<Word> frames) {
    struct Walk {
        std::span<Word> frames;
        std::size_t count = 0;
    } walk{frames};
    frames[0] = toWord(from.returnAddress);
    ::_Unwind_Backtrace(
        [](_Unwind_Context* context, void* state) {
            auto& [all, count] = *static_cast<Walk*>(state);
            if (const Word address = ::_Unwind_GetIP(context); address != 0 && (count > 0 || address == all[0])) {
                all[count++] = address;
            }
            return count < all.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &walk);
    return walk.count > 0 ? walk.count : 1;
}

#if defined(__x86_64__) || defined(__i386__)

constexpr std::size_t framePointer = sizeof(void*) == 8 ? 6 : 5;
constexpr std::size_t stackPointer = sizeof(void*) == 8 ? 7 : 4;

/// libgcc's frame_state, whose layout has been fixed since GCC 3.
struct FrameState {
    enum class Saved : std::uint8_t { No, AtOffset };

    void* cfa;
    void* exceptionData;
    long cfaOffset;
    long argumentsSize;
    std::array<long, 18> offsets;
    unsigned short cfaRegister;
    unsigned short returnColumn;
    std::array<Saved, 18> saved;
};

// NOLINTBEGIN(readability-identifier-naming): libgcc's names
extern "C" FrameState* __frame_state_for(const void* address, FrameState* state);
extern "C" const void* _Unwind_Find_FDE(const void* address, void* bases);
// NOLINTEND(readability-identifier-naming)

/// How to get from a frame to its caller's, in 32 bits. Distances are in machine words.
struct Rule {
    /// The register from which the caller's stack pointer is computed. Complex is for signal frames and realigned
    /// stacks.
    enum class Base : std::uint8_t { Unknown, StackPointer, FramePointer, Outermost, Complex };

    Base base = Base::Unknown;
    /// How far below the caller's stack pointer the frame pointer is saved, or 0 if the function leaves it alone.
    std::uint8_t savedFramePointer = 0;
    std::uint16_t distance = 0;
};

[[gnu::noinline]] Rule lookUpRule(const void* address) {
    // Generated code has no unwind table, so a stack ends there. In a module, an address with no table may be the
    // return from a signal handler, which libgcc recognises by its instructions.
    if (std::array<void*, 3> bases{}; !_Unwind_Find_FDE(address, static_cast<void*>(bases.data()))) {
        return {moduleAt(address).start != 0 ? Rule::Base::Complex : Rule::Base::Outermost};
    }
    FrameState state{};
    if (!__frame_state_for(address, &state)) {
        return {Rule::Base::Complex};
    }
    constexpr long word = sizeof(void*);
    if (state.saved[state.returnColumn] != FrameState::Saved::AtOffset) {
        return {Rule::Base::Outermost};
    }
    const bool savesFramePointer = state.saved[framePointer] == FrameState::Saved::AtOffset;
    const long saved = savesFramePointer ? -state.offsets[framePointer] / word : 0;
    const long distance = state.cfaOffset / word;
    if ((state.cfaRegister != stackPointer && state.cfaRegister != framePointer) ||
        (!savesFramePointer && state.saved[framePointer] != FrameState::Saved::No) ||
        state.offsets[state.returnColumn] != -word || saved < 0 || saved > UINT8_MAX || distance <= 0 ||
        distance > UINT16_MAX) {
        return {Rule::Base::Complex};
    }
    return {state.cfaRegister == stackPointer ? Rule::Base::StackPointer : Rule::Base::FramePointer,
            static_cast<std::uint8_t>(saved), static_cast<std::uint16_t>(distance)};
}

/// The slot's index determines the low 16 bits of a 48-bit address, and `upperBits` holds the rest.
struct alignas(8) KnownRule {
    std::uint32_t upperBits = 0;
    Rule rule;
};

constinit std::array<std::atomic<KnownRule>, 1 << 16> knownRules{};

Rule ruleAt(const char* returnAddress) {
    const auto upperBits = static_cast<std::uint32_t>(toWord(returnAddress) >> 16);
    std::atomic<KnownRule>& slot =
        knownRules[static_cast<std::uint16_t>(toWord(returnAddress) + Word{upperBits} * 40503)];
    KnownRule known = slot.load(std::memory_order_relaxed);
    if (known.upperBits != upperBits || known.rule.base == Rule::Base::Unknown) [[unlikely]] {
        known = {upperBits, lookUpRule(returnAddress - 1)};
        slot.store(known, std::memory_order_relaxed);
    }
    return known.rule;
}

/// The part of the thread's stack that is known to be readable. Code that switches stacks may have unwind tables that
/// lead outside the stack.
class ReadablePart {
public:
    explicit ReadablePart(std::uintptr_t frame) {
        const std::uintptr_t packed = known.load(std::memory_order_relaxed);
        start_ = packed & ~(step - 1);
        end_ = start_ + packed % step * step;
        if (frame - start_ >= end_ - start_) [[unlikely]] {
            const std::uintptr_t first = frame & ~(step - 1);
            // A frame just below the known part means that the same stack has grown.
            end_ = first + step == start_ ? end_ : first + step;
            start_ = first;
            remember(start_, end_);
        }
    }

    bool reaches(std::uintptr_t end) {
        if (end > end_) [[unlikely]] {
            end_ = probe(end_, end);
            remember(start_, end_);
            return end <= end_;
        }
        return true;
    }

private:
    static constexpr std::uintptr_t step = 4096;

    // rt_sigprocmask reads the signal set before it rejects the invalid request, so EINVAL means a readable page.
    [[gnu::noinline]] static std::uintptr_t probe(std::uintptr_t end, std::uintptr_t wanted) {
        constexpr std::uintptr_t largestFrame = 16 << 20;
        const KeptErrno kept;
        while (end < wanted && wanted - end < largestFrame && ::syscall(SYS_rt_sigprocmask, -1, end, nullptr, 8) != 0 &&
               errno == EINVAL) {
            end += step;
        }
        return end;
    }

    static void remember(std::uintptr_t start, std::uintptr_t end) {
        known.store(start + std::min((end - start) / step, step - 1), std::memory_order_relaxed);
    }

    /// The start and the step count share one word, so that a signal handler on another stack cannot mix two ranges.
    static inline constinit thread_local std::atomic<std::uintptr_t> known = 0;
    std::uintptr_t start_;
    std::uintptr_t end_;
};

/// Returns 0 if a frame is too complex for a Rule.
std::size_t unwindQuickly(Caller from, std::span<Word> frames) {
    using Slot = const void* const*;
    // A hooked function has a frame pointer, since it asked for its frame's address.
    Slot stack = static_cast<Slot>(from.frame) + 2;
    const auto* frame = static_cast<Slot>(stack[-2]);
    const void* address = from.returnAddress;
    ReadablePart readablePart(reinterpret_cast<std::uintptr_t>(from.frame));
    std::size_t count = 0;
    while (address) {
        frames[count++] = toWord(address);
        if (count == frames.size()) {
            break;
        }
        const Rule rule = ruleAt(static_cast<const char*>(address));
        if (rule.base == Rule::Base::Complex) {
            return 0;
        }
        const Slot outer = (rule.base == Rule::Base::FramePointer ? frame : stack) + rule.distance;
        if (rule.base == Rule::Base::Outermost || outer <= stack ||
            !readablePart.reaches(reinterpret_cast<std::uintptr_t>(outer))) {
            break;
        }
        stack = outer;
        frame = rule.savedFramePointer == 0 ? frame : static_cast<Slot>(*(stack - rule.savedFramePointer));
        address = stack[-1];
    }
    return count;
}

void forgetRules() {
    for (std::atomic<KnownRule>& slot : knownRules) {
        // Reading before writing keeps untouched pages from becoming resident.
        if (slot.load(std::memory_order_relaxed).rule.base != Rule::Base::Unknown) {
            slot.store({}, std::memory_order_relaxed);
        }
    }
}

#else

std::size_t unwindQuickly(Caller /*from*/, std::span<Word> /*frames*/) {
    return 0;
}

void forgetRules() {}

#endif

/// A dlclose that takes this long may have been abandoned, and must not slow down every later unwind.
[[gnu::noinline]] void expireUnloads() {
    constexpr Word longestUnload = 100'000;
    if (const Word began = lastUnloadBegan; steadyMicroseconds() > began + longestUnload) {
        forgetModules();
        unloadsUnderWay = 0;
    }
}

} // namespace

void forgetModules() {
    forgetRules();
    forgetWhatWasSent();
}

void prepareUnwinder() {
    ::_Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
}

std::size_t unwind(Caller from, std::span<Word> frames) {
    if (unloadsUnderWay != 0) [[unlikely]] {
        expireUnloads();
        return unwindSlowly(from, frames);
    }
    const std::size_t count = unwindQuickly(from, frames);
    return count > 0 ? count : unwindSlowly(from, frames);
}

} // namespace fragscope::hook

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int dlclose(void* module) noexcept {
    using namespace fragscope::hook;
    ensureReady();
    if (original.dlclose == nullptr) {
        findThreadOriginals();
    }
    lastUnloadBegan = steadyMicroseconds();
    ++unloadsUnderWay;
    const int result = original.dlclose(module);
    forgetModules();
    for (int count = unloadsUnderWay; count > 0 && !unloadsUnderWay.compare_exchange_weak(count, count - 1);) {
    }
    return result;
}

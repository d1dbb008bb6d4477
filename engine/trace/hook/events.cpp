#include "engine/trace/hook/events.h"

#include "engine/base/compiler.h"
#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/stacks.h"

namespace fragscope::hook {
namespace {

/// A heap block of at least this size always gets its own stack, not an inferred one.
constexpr std::size_t largeBlock = std::size_t{64} << 10;

constinit std::array<std::atomic<Word>, mostFailuresCaptured> capturedSites{};
constinit std::atomic<std::size_t> mistakesCaptured = 0;

/// Harmless failures, as when a program tries addresses in turn, must not use up the captures before one that matters.
bool isToBeCaptured(Word site, bool lackedRoom) {
    constexpr std::size_t mostMistakes = 5;
    return capturedSites.back() == 0 && (lackedRoom || mistakesCaptured < mostMistakes) &&
           std::ranges::none_of(capturedSites, [site](Word each) { return each == site; });
}

/// Call this only after the record is sent, as the program may abandon the call before then. If two threads send one
/// for the same site, the tracer captures once.
void markCaptured(Word site, bool lackedRoom) {
    for (std::atomic<Word>& slot : capturedSites) {
        if (Word holder = 0; slot.compare_exchange_strong(holder, site) || holder == site) {
            mistakesCaptured += holder == 0 && !lackedRoom ? 1 : 0;
            return;
        }
    }
}

/// The hook does not know the size of a block that is freed, so it takes every small block to be of this size.
constexpr std::int64_t usualBlock = 1024;

// Threads may overwrite each other's sums, which is cheaper than a locked addition.
std::int64_t addGrowth(Ring& ring, std::int64_t change) {
    const std::int64_t growth = ring.growth.load(std::memory_order_relaxed) + change;
    ring.growth.store(growth, std::memory_order_relaxed);
    return growth;
}

/// The tracer takes a capture when it reads the first free after a new peak. By then the program could have freed and
/// unmapped everything, so it waits for the tracer whenever its heap may have grown by another sixteenth. A process
/// that was joined is spared this.
void noteShrinking(Ring& ring) {
    const std::int64_t growth = addGrowth(ring, -usualBlock);
    if (growth >= ring.nextCatchUp.load(std::memory_order_relaxed) + std::int64_t{leastPeakStep}) [[unlikely]] {
        ring.nextCatchUp = growth + growth / 16;
        if (!wants(option::late)) {
            awaitTracer();
        }
    }
}

} // namespace

void noteMapping(Action action, Call call, Word address, Word size, Caller from) {
    if (wants(option::mappings)) {
        const Word stack = call == Call::Free ? 0 : sendStack(from);
        send({RecordType::Event, action, call}, Fields{address, 0, size, stack, threadId(), microsecondsSince1970()});
    }
}

void noteMappingFound(Call call, Word address, Word size, Caller from) {
    if (wants(option::mappings)) {
        send({RecordType::Event, Action::Map, call, true},
             Fields{address, 0, size, sendStack(from), threadId(), microsecondsSince1970()});
    }
}

void countChild(int change) {
    if (Ring* const ring = connection.ring) {
        ring->childCount += static_cast<std::uint32_t>(change);
    }
}

FRAGSCOPE_INLINE_ITS_CALLS void noteAllocation(Call call, const void* heap, const void* block, std::size_t size,
                                               Caller from) {
    if (wants(option::heap)) {
        const SampledStack stack =
            size >= largeBlock || wants(option::allStacks) ? SampledStack{sendStack(from)} : sampleStack(from);
        send({RecordType::Event, Action::Allocate, call, stack.isInferred},
             std::array<Word, 4>{toWord(block), toWord(heap), size, stack.hash});
        addGrowth(*connection.ring.load(std::memory_order_relaxed),
                  size < 4 * usualBlock ? usualBlock : static_cast<std::int64_t>(size));
    }
}

FRAGSCOPE_INLINE_ITS_CALLS void noteHeapAction(Action action, Call call, const void* heap, const void* block) {
    if (!wants(option::heap)) {
        return;
    }
    const Heading heading{RecordType::Event, action, call};
    if (call == Call::Free) {
        // free() is by far the commonest. It cannot fail, so its event needs no thread id by which to undo it.
        send(heading, std::array{toWord(block)});
    } else {
        send(heading, Fields{.address = toWord(block), .heap = toWord(heap), .thread = threadId()});
    }
    noteShrinking(*connection.ring.load(std::memory_order_relaxed));
}

void noteHeapMode(const void* heap, HeapMode mode, bool isRounded) {
    send({.type = RecordType::Heap, .flag = isRounded}, std::array<Word, 2>{toWord(heap), indexOf(mode)});
}

void forgetFailures() {
    for (std::atomic<Word>& site : capturedSites) {
        site = 0;
    }
    mistakesCaptured = 0;
}

void noteFailure(const FailedRequest& request, Caller from) {
    if (!wants(option::mappings)) {
        return;
    }
    const Word stack = sendStack(from);
    const Word site = callSiteKey(from);
    const bool lackedRoom = meansNoRoom(request.error);
    const bool isCaptured = stack != 0 && isToBeCaptured(site, lackedRoom);
    const bool isSent = send({isCaptured ? RecordType::CapturedFailure : RecordType::Failure,
                              request.isChange ? Action::Change : Action::Map, request.call, request.reserveOnly},
                             Fields{request.windowStart, site, request.size, stack, threadId(), microsecondsSince1970(),
                                    request.error, request.windowEnd});
    if (isCaptured && isSent) {
        markCaptured(site, lackedRoom);
        awaitTracer();
    }
}

} // namespace fragscope::hook

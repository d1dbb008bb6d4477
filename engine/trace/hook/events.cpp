#include "engine/trace/hook/events.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/stacks.h"

namespace fragscope::hook {
namespace {

/// A block of this size always gets its own stack.
constexpr std::size_t largeBlock = std::size_t{64} << 10;

constinit std::array<std::atomic<Word>, mostFailuresCaptured> capturedSites{};
constinit std::atomic<std::size_t> mistakesCaptured = 0;

/// Harmless failures, as of a program that tries addresses in turn, must leave room for the one that matters.
bool isToBeCaptured(Word site, bool lackedRoom) {
    constexpr std::size_t mostMistakes = 5;
    return capturedSites.back() == 0 && (lackedRoom || mistakesCaptured < mostMistakes) &&
           std::ranges::none_of(capturedSites, [site](Word each) { return each == site; });
}

/// Only once the record is sent, as the call may be left before. If two threads both send one, the tracer takes one.
void markCaptured(Word site, bool lackedRoom) {
    for (std::atomic<Word>& slot : capturedSites) {
        if (Word holder = 0; slot.compare_exchange_strong(holder, site) || holder == site) {
            mistakesCaptured += holder == 0 && !lackedRoom ? 1 : 0;
            return;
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

[[gnu::flatten]] void noteAllocation(Call call, const void* heap, const void* block, std::size_t size, Caller from) {
    if (wants(option::heap)) {
        const SampledStack stack =
            size >= largeBlock || wants(option::allStacks) ? SampledStack{sendStack(from)} : sampleStack(from);
        send({RecordType::Event, Action::Allocate, call, stack.isInferred},
             std::array<Word, 4>{toWord(block), toWord(heap), size, stack.hash});
    }
}

[[gnu::flatten]] void noteHeapAction(Action action, Call call, const void* heap, const void* block) {
    if (!wants(option::heap)) {
        return;
    }
    const Heading heading{RecordType::Event, action, call};
    if (call == Call::Free) {
        // The commonest by far. It cannot fail, so it needs no thread by which to take it back.
        send(heading, std::array{toWord(block)});
    } else {
        send(heading, Fields{.address = toWord(block), .heap = toWord(heap), .thread = threadId()});
    }
}

void noteHeapMode(const void* heap, HeapMode mode, bool isRounded) {
    send({.type = RecordType::Heap, .flag = isRounded}, std::array<Word, 2>{toWord(heap), indexOf(mode)});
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

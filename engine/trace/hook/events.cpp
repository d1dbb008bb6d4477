#include "engine/trace/hook/events.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/stacks.h"

namespace fragscope::hook {
namespace {

/// A block of this size always gets its own stack.
constexpr std::size_t largeBlock = std::size_t{64} << 10;

/// Harmless failures, as of a program that tries addresses in turn, must leave room for the one that matters.
bool isToBeCaptured(Word site, bool lackedRoom) {
    constexpr std::size_t mostMistakes = 5;
    static constinit std::array<std::atomic<Word>, mostFailuresCaptured> failed{};
    static constinit std::atomic<std::size_t> mistakes = 0;
    for (std::atomic<Word>& slot : failed) {
        Word holder = slot;
        if (holder == 0 && !lackedRoom && mistakes++ >= mostMistakes) {
            break;
        }
        if ((holder == 0 && slot.compare_exchange_strong(holder, site)) || holder == site) {
            return holder == 0;
        }
    }
    return false;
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
    const bool isCaptured = stack != 0 && isToBeCaptured(site, meansNoRoom(request.error));
    send({isCaptured ? RecordType::CapturedFailure : RecordType::Failure,
          request.isChange ? Action::Change : Action::Map, request.call, request.reserveOnly},
         Fields{request.windowStart, site, request.size, stack, threadId(), microsecondsSince1970(), request.error,
                request.windowEnd});
    if (isCaptured) {
        awaitTracer();
    }
}

} // namespace fragscope::hook

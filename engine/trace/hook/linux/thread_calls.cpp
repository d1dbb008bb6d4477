#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/hooked_call.h"
#include "engine/trace/hook/linux/originals.h"
#include "engine/trace/hook/stacks.h"

#include <algorithm>

namespace fragscope::hook {
namespace {

struct StackShape {
    Word size = 0;
    /// The program supplied the stack itself.
    bool isGiven = false;
};

/// The size includes the guard.
StackShape stackOf(const pthread_attr_t* attributes) {
    pthread_attr_t defaults;
    if (!attributes) {
        original.initAttributes(&defaults);
        attributes = &defaults;
    }
    void* start = nullptr;
    std::size_t size = 0;
    std::size_t guard = 0;
    // glibc stores the top of a supplied stack, and reports the start as the top minus the size.
    original.getStack(attributes, &start, &size);
    const bool isGiven = reinterpret_cast<std::uintptr_t>(start) + size != 0;
    original.getStackSize(attributes, &size);
    original.getGuardSize(attributes, &guard);
    return {inPages(size) + inPages(guard), isGiven};
}

/// What a new thread needs in order to report its own stack. Its creator cannot report it, as the thread may by then
/// have freed the pthread_t. This struct cannot be on the heap, as freeing it would give the thread an arena.
struct Birth {
    std::atomic<bool> isTaken;
    void* (*run)(void*);
    void* argument;
    Fields mapping;
};

constinit std::array<Birth, 256> births{};

/// Null if every slot is taken, and the event is then counted as lost.
Birth* takeBirth() {
    auto* const found = std::ranges::find_if(births, [](Birth& each) { return !each.isTaken.exchange(true); });
    if (found != births.end()) {
        return found;
    }
    if (Ring* const ring = connection.ring) {
        ++ring->lost;
    }
    return nullptr;
}

void* startThread(void* place) {
    Birth& birth = *static_cast<Birth*>(place);
    const auto run = birth.run;
    void* const argument = birth.argument;
    Fields mapping = birth.mapping;
    birth.isTaken = false;
    // glibc keeps a thread's descriptor in the top page of its stack.
    mapping.address = inPages(::pthread_self() + 1) - mapping.size;
    {
        const HookedCall scope(caller());
        send({RecordType::Event, Action::Map, Call::PthreadCreate}, mapping);
    }
    return run(argument);
}

} // namespace
} // namespace fragscope::hook

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): glibc's function
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                              void* argument) noexcept {
    using namespace fragscope::hook;
    ensureReady();
    if (original.pthreadCreate == nullptr) {
        findThreadOriginals();
    }
    const StackShape stack = stackOf(attributes);
    const bool isTraced = !stack.isGiven && wants(option::mappings);
    // sendStack() comes first, as it may wait. A call abandoned during that wait would leak a Birth that it held.
    const Word callers = isTraced ? sendStack(caller()) : 0;
    Birth* const birth = isTraced ? takeBirth() : nullptr;
    int error = 0;
    if (!birth) {
        error = original.pthreadCreate(thread, attributes, run, argument);
    } else {
        birth->run = run;
        birth->argument = argument;
        birth->mapping = {0, 0, stack.size, callers, threadId(), microsecondsSince1970()};
        error = original.pthreadCreate(thread, attributes, startThread, birth);
        if (error != 0) {
            birth->isTaken = false;
        }
    }
    if (error != 0) {
        noteFailure({fragscope::Call::PthreadCreate, stack.size, static_cast<Word>(error)}, caller());
    }
    return error;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

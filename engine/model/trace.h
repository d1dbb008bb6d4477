#pragma once

#include "engine/model/calls.h"
#include "engine/model/frame.h"

#include <memory>

namespace fragscope {

/// A return address, numbered from 0.
using SiteId = std::uint32_t;
/// A distinct stack, numbered from 1. An event that has none has 0.
using StackId = std::uint32_t;

struct Event {
    Action action = Action::Map;
    Call call = Call::Mmap;
    /// The stack is that of an earlier call from the same place.
    bool isInferred = false;
    StackId stack = 0;
    /// The heap's calls have no time, and a thread only where they may have to be taken back.
    std::uint32_t thread = 0;
    Address address = 0;
    Bytes size = 0;
    /// The handle, on Windows.
    Address heap = 0;
    /// Microseconds since 1970 began.
    std::int64_t time = 0;

    friend bool operator==(const Event&, const Event&) = default;
};

struct Stacks {
    /// For each site, its frames: those inlined there, innermost first, then the function that holds it.
    std::vector<std::vector<Frame>> sites;
    /// The sites of all stacks, one stack after another and innermost first, and where each stack ends among them.
    std::vector<SiteId> chain;
    std::vector<std::size_t> ends{0};

    /// None for an id that is not known.
    std::span<const SiteId> sitesOf(StackId stack) const;
    std::vector<Frame> framesOf(StackId stack) const;
};

/// The first failed call from one stack.
struct Failure {
    Call call = Call::Mmap;
    Bytes size = 0;
    bool reserveOnly = false;
    /// It was for addresses that the program already had.
    bool isChange = false;
    /// Where it had to lie. Empty if that was up to the system.
    Range window;
    /// The system's words for it.
    std::string error;
    StackId stack = 0;
    std::uint32_t thread = 0;
    /// As an Event's.
    std::int64_t time = 0;
    /// With the later ones from the same stack.
    std::uint64_t count = 1;
    /// Of the capture that was taken while the call waited, or 0.
    std::size_t captureNumber = 0;
};

struct HeapSetting {
    Address handle = 0;
    HeapMode mode = HeapMode::Standard;
    /// Requests are rounded up to size classes.
    bool isRounded = false;
};

struct TraceOptions {
    bool heap = false;
    bool allStacks = false;
    bool lowFrag = false;
};

/// A trace apart from its events and stacks.
struct TraceInfo {
    TraceOptions options;
    /// The path of the program's own module.
    std::string program;
    std::uint64_t eventCount = 0;
    std::uint64_t lost = 0;
    /// All, also those that `failures` has no room for.
    std::uint64_t failureCount = 0;
    /// As a shell gives it: 128 and the number, for a signal.
    std::optional<int> exitStatus;
    /// Unless the program crashed or was killed, the last capture was taken as it exited.
    bool hasExitCapture = false;
    std::vector<Failure> failures;
    std::vector<HeapSetting> heaps;
    /// What kept it from being whole, in sentences for the user.
    std::vector<std::string> notes;
};

struct Trace {
    TraceInfo info;
    Stacks stacks;
};

using TracePtr = std::shared_ptr<const Trace>;

/// The notes, and what the counts call for.
std::vector<std::string> warningsOf(const TraceInfo& info);

} // namespace fragscope

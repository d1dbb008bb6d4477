#pragma once

#include "engine/model/calls.h"
#include "engine/model/frame.h"

#include <map>
#include <memory>

namespace fragscope {

/// Identifies a return address. Ids start at 0.
using SiteId = std::uint32_t;
/// Identifies a distinct call stack. Ids start at 1, and 0 means that an event has no stack.
using StackId = std::uint32_t;

struct Event {
    Action action = Action::Map;
    Call call = Call::Mmap;
    /// The stack was reused from an earlier call from the same place.
    bool isInferred = false;
    StackId stack = 0;
    /// Heap events have no time. They have a thread only if they may have to be undone.
    std::uint32_t thread = 0;
    Address address = 0;
    Bytes size = 0;
    /// The heap's handle, on Windows.
    Address heap = 0;
    /// Microseconds since the Unix epoch.
    std::int64_t time = 0;

    friend bool operator==(const Event&, const Event&) = default;
};

struct Stacks {
    /// For each site, its frames: those inlined there, innermost first, then the function that holds it.
    std::vector<std::vector<Frame>> sites;
    /// `chain` holds the sites of all stacks, one stack after another and innermost first. `ends` holds the index in
    /// `chain` at which each stack ends.
    std::vector<SiteId> chain;
    std::vector<std::size_t> ends{0};

    /// Empty for an unknown id.
    std::span<const SiteId> sitesOf(StackId stack) const;
    std::vector<Frame> framesOf(StackId stack) const;
};

/// The first failed call from one stack.
struct Failure {
    Call call = Call::Mmap;
    Bytes size = 0;
    bool reserveOnly = false;
    /// The call was for addresses that the program already had.
    bool isChange = false;
    /// The range that the memory had to lie in. Empty if the system was to choose the address.
    Range window;
    /// The system's error message.
    std::string error;
    StackId stack = 0;
    std::uint32_t thread = 0;
    /// In the same unit as Event::time.
    std::int64_t time = 0;
    /// Includes the later failures from the same stack.
    std::uint64_t count = 1;
    /// The number of the capture that was taken while the call waited, or 0.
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
    /// The process's children are traced too, each as a trace of its own.
    bool children = false;
    /// Patterns for the names of the user's allocation wrappers, in which * stands for any text.
    std::vector<std::string> wrappers;
};

/// Everything about the trace of one process except its events and stacks.
struct TraceInfo {
    TraceOptions options;
    /// The path of the program's own module.
    std::string program;
    std::uint64_t eventCount = 0;
    std::uint64_t lost = 0;
    /// Counts all failures, including those that `failures` has no room for.
    std::uint64_t failureCount = 0;
    /// As a shell reports it: a signal gives 128 plus the signal's number.
    std::optional<int> exitStatus;
    /// The last capture was taken as the program exited. False after a crash or a kill, for example.
    bool hasExitCapture = false;
    std::vector<Failure> failures;
    std::vector<HeapSetting> heaps;
    /// Sentences for the user that say why the trace is incomplete.
    std::vector<std::string> notes;
    /// The process ended while it was traced. Only a launched one also has an exit status.
    bool hasEnded = false;
    /// The process ran before it was traced, and the blocks from then could not be read. So no hole is known.
    bool lacksOlderBlocks = false;
    /// The number of the capture with the most heap in use, or 0, and an estimate of that size.
    std::size_t peakCapture = 0;
    Bytes peakBytes = 0;
    /// The build id of each module that has one, by path.
    std::map<std::string, std::string> buildIds;
};

struct Trace {
    TraceInfo info;
    Stacks stacks;
};

using TracePtr = std::shared_ptr<const Trace>;

/// The trace's notes, plus a warning if events were lost.
std::vector<std::string> warningsOf(const TraceInfo& info);

} // namespace fragscope

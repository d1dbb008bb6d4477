#pragma once

#include "engine/analysis/usage/summary.h"

#include <set>

namespace fragscope {

/// The cause of a failure comes first. Otherwise findings are reported in this order, with the more specific ones
/// first.
enum class FindingId : std::uint8_t {
    FailedRequest,
    CommitExhausted,
    ThreadLimit,
    MemoryLimit,
    Growth,
    HeapPinned,
    HeapLeak,
    StackLeak,
    StackSize,
    MallocArenas,
    MapCount,
    AddressLimit,
    DataLimit,
    GranularityWaste,
    SplitByModule,
    ScatteredFree,
    NotLargeAddressAware,
    SpaceExhausted,
    OutsideJavaHeap,
    HeapHoles,
    HugePageBloat,
    UnsharedAfterFork,
    UnmappedSharedMemory,
    PageTables,
    LazyFree,
};

template <>
inline constexpr std::array<const char*, 25> enumNames<FindingId>{"failed-request",
                                                                  "commit-exhausted",
                                                                  "thread-limit",
                                                                  "memory-limit",
                                                                  "growth",
                                                                  "heap-pinned",
                                                                  "heap-leak",
                                                                  "stack-leak",
                                                                  "stack-size",
                                                                  "malloc-arenas",
                                                                  "map-count",
                                                                  "address-limit",
                                                                  "data-limit",
                                                                  "granularity-waste",
                                                                  "split-by-module",
                                                                  "scattered-free",
                                                                  "not-large-address-aware",
                                                                  "space-exhausted",
                                                                  "outside-java-heap",
                                                                  "heap-holes",
                                                                  "huge-page-bloat",
                                                                  "unshared-after-fork",
                                                                  "unmapped-shared-memory",
                                                                  "page-tables",
                                                                  "lazy-free"};

constexpr bool concernsHeap(FindingId id) {
    return id == FindingId::HeapPinned || id == FindingId::HeapLeak || id == FindingId::MallocArenas ||
           id == FindingId::HeapHoles || id == FindingId::OutsideJavaHeap;
}

/// Whether the finding says that addresses are what the process is short of.
constexpr bool concernsAddresses(FindingId id) {
    return id == FindingId::FailedRequest || id == FindingId::StackSize ||
           (id >= FindingId::MapCount && id <= FindingId::SpaceExhausted);
}

struct Finding {
    FindingId id = FindingId::FailedRequest;
    /// A few words.
    std::string title;
    /// A sentence or two, with the figures. It may quote untrusted names.
    std::string text;
    /// The next step.
    std::string advice;
    RangeSet ranges;
};

/// Resident memory that could not be looked into.
struct Unseen {
    std::string owner;
    Bytes resident = 0;
    std::string reason;
    std::string advice;
    RangeSet ranges;
};

struct Explanation {
    std::vector<Finding> findings;
    /// Empty unless it is much of the resident memory. The largest is first.
    std::vector<Unseen> unseen;
    /// One or two sentences on the whole, such as "3 findings.".
    std::string verdict;
    /// Sentences that say what could not be judged because the capture lacks the data.
    std::vector<std::string> caveats;
};

struct TracedMoment;

/// Information from outside the capture. Either pointer may be null.
struct Background {
    /// The finding about growth in the recording up to this capture.
    const Finding* growth = nullptr;
    const TracedMoment* trace = nullptr;
};

/// What is wrong with the address space or the memory, if anything. The capture should have been through withNames(),
/// and the summary made with the traced heap, if there is one.
Explanation explain(const Capture& capture, const Summary& summary, const Background& background = {});

/// Whether addresses are scarcer than memory: the space is 32-bit, or a finding says so.
bool isShortOfAddresses(const Capture& capture, const Explanation& explanation);

/// The finding about the limit that refused a request, if the capture shows one. Nothing if the cause is unknown, or is
/// the lack of a free block.
std::optional<Finding> findCause(const Capture& capture, const StatedFailure& failure);

/// For the processes of one file, each parent first. A finding about a whole cgroup or family is kept only once.
class RepeatFilter {
public:
    void dropRepeats(const Capture& capture, std::vector<Finding>& findings);

private:
    std::set<std::string> groups_;
    std::set<Pid> workers_;
};

} // namespace fragscope

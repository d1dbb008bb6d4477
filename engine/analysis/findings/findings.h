#pragma once

#include "engine/analysis/usage/summary.h"

namespace fragscope {

/// Findings are reported in this order, with the more specific ones first.
enum class FindingId : std::uint8_t {
    FailedRequest,
    Growth,
    HeapPinned,
    HeapLeak,
    StackLeak,
    MallocArenas,
    MapCount,
    AddressLimit,
    DataLimit,
    GranularityWaste,
    NotLargeAddressAware,
    SplitByModule,
    ScatteredFree,
    SpaceExhausted,
    HeapHoles,
    HugePageBloat,
};

template <>
inline constexpr std::array<const char*, 16> enumNames<FindingId>{
    "failed-request",          "growth",          "heap-pinned",    "heap-leak",       "stack-leak",
    "malloc-arenas",           "map-count",       "address-limit",  "data-limit",      "granularity-waste",
    "not-large-address-aware", "split-by-module", "scattered-free", "space-exhausted", "heap-holes",
    "huge-page-bloat"};

constexpr bool concernsHeap(FindingId id) {
    return id == FindingId::HeapPinned || id == FindingId::HeapLeak || id == FindingId::MallocArenas ||
           id == FindingId::HeapHoles;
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

struct Explanation {
    std::vector<Finding> findings;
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

/// What is wrong with the address space or the heap, if anything. The capture should have been through withNames().
Explanation explain(const Capture& capture, const Summary& summary, const Background& background = {});

/// Returns text such as "3 findings.". If there are none, the text says how much room is left.
std::string describe(const Explanation& explanation, const Figures& figures);

} // namespace fragscope

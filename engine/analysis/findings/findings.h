#pragma once

#include "engine/analysis/usage/summary.h"

namespace fragscope {

/// The more particular ones come first, and are reported first.
enum class FindingId : std::uint8_t {
    FailedRequest,
    Growth,
    HeapPinned,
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
    HugePageBloat,
};

template <>
inline constexpr std::array enumNames<FindingId>{
    "failed-request",  "growth",         "heap-pinned",     "stack-leak",        "malloc-arenas",
    "map-count",       "address-limit",  "data-limit",      "granularity-waste", "not-large-address-aware",
    "split-by-module", "scattered-free", "space-exhausted", "huge-page-bloat"};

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
    /// What the capture is too thin to judge, in sentences.
    std::vector<std::string> caveats;
};

struct TracedMoment;

/// What is known beyond the capture itself. Either may be null.
struct Background {
    /// What kept growing up to it.
    const Finding* growth = nullptr;
    const TracedMoment* trace = nullptr;
};

/// What is wrong with the address space, if anything. The capture should have been through withNames().
Explanation explain(const Capture& capture, const Summary& summary, const Background& background = {});

/// "3 findings.", or with none, how much room there is.
std::string describe(const Explanation& explanation, const Figures& figures);

} // namespace fragscope

#pragma once

#include "engine/analysis/traces/heap_use.h"

namespace fragscope {

struct ExplainedFailure {
    Failure failure;
    Finding finding;
};

/// What a trace says of one of its captures. Immutable.
struct TracedMoment {
    TracePtr trace;
    CapturePtr capture;
    Blame blame;
    /// In address order and apart.
    std::vector<TracedMapping> mappings;
    /// The last, which has no frame, is all that is used and unattributed.
    std::vector<CallSite> sites;
    /// Only if the heap was traced.
    std::optional<HeapUse> heap;
    /// By call site, up to the capture. Only those of the capture itself have ranges.
    std::vector<ExplainedFailure> failures;
    /// The program ended with no last capture, so the calls that it made after this one count too.
    bool runsToTheEnd = false;

    const TracedMapping* mappingAt(Address address) const;
};

using TracedMomentPtr = std::shared_ptr<const TracedMoment>;

/// All but the failures, which need other captures.
TracedMoment momentOf(const TracePtr& trace, const CapturePtr& capture, const MappingReplay& mappings,
                      const HeapReplay& heap, bool runsToTheEnd);

std::vector<std::string> warningsOf(const TracedMoment& moment);

} // namespace fragscope

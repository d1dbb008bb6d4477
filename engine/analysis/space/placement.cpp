#include "engine/analysis/space/placement.h"

namespace fragscope {

Range openPartOf(Gap gap, const Limits& limits) {
    return {alignUp(std::max(gap.range.start, limits.floor), limits.granularity),
            gap.range.end - std::min(gap.range.end, gap.underStack ? limits.stackGuardGap : 0)};
}

Range roomIn(Gap gap, const Limits& limits, const Constraints& constraints) {
    Range open = openPartOf(gap, limits);
    if (constraints.within) {
        const Range window = constraints.within->intersection(limits.space());
        open = window.empty() ? Range{}
                              : open.intersection({alignUp(window.start, limits.granularity),
                                                   alignDown(window.end, limits.pageSize)});
    }
    const auto aligned = [&](Range range) {
        const Range part{alignUp(range.start, constraints.alignment), range.end};
        return range.empty() || part.empty() ? Range{} : part;
    };
    // On Linux a request that names its address reaches past where the kernel would search. The one window of Windows,
    // whose granularity is coarser than a page, is a hard limit.
    if (limits.searchWindows.empty() || (constraints.within && limits.granularity == limits.pageSize)) {
        return aligned(open);
    }
    Range best;
    for (const Range window : limits.searchWindows) {
        const Range part = aligned(open.intersection(window));
        best = part.size() > best.size() ? part : best;
    }
    return best;
}

} // namespace fragscope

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
    // On Linux, a request that names its address may lie outside the search windows. On Windows, recognised here by a
    // granularity coarser than a page, the single search window is a hard limit.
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

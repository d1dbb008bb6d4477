#include "engine/model/page_set.h"

namespace fragscope {
namespace {

template <typename Predicate>
RangeSet rangesWhere(std::span<const PageRun> runs, const Predicate& holds) {
    std::vector<Range> ranges;
    for (const PageRun& run : runs) {
        if (holds(run.state)) {
            ranges.push_back(run.range);
        }
    }
    return RangeSet(std::move(ranges));
}

} // namespace

void PageSet::add(PageRun run) {
    run.range.start = std::max(run.range.start, runs_.empty() ? 0 : runs_.back().range.end);
    if (run.range.empty() || run.state == PageState{}) {
        return;
    }
    if (!runs_.empty() && runs_.back().range.end == run.range.start && runs_.back().state == run.state) {
        runs_.back().range.end = run.range.end;
    } else {
        runs_.push_back(run);
    }
}

std::span<const PageRun> PageSet::within(Range window) const {
    return overlapping(runs(), window, &PageRun::range);
}

RangeSet PageSet::resident() const {
    return rangesWhere(runs_, [](PageState state) { return state.resident; });
}

RangeSet PageSet::swapped() const {
    return rangesWhere(runs_, [](PageState state) { return state.swapped; });
}

PageState PageSet::stateAt(Address address) const {
    const PageRun* const run = itemAt(runs(), address, &PageRun::range);
    return run ? run->state : PageState{};
}

} // namespace fragscope

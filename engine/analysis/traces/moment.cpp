#include "engine/analysis/traces/moment.h"

namespace fragscope {
namespace {

std::vector<CallSite> sitesOf(std::span<const TracedMapping> mappings, const Capture& capture, const Blame& blame) {
    CallSiteTally tally;
    for (const TracedMapping& mapping : mappings) {
        tally.add(mapping.stack, mapping.range);
    }
    for (const Region& region : capture.regions()) {
        Address start = region.isUsed() ? region.range.start : region.range.end;
        for (const TracedMapping& mapping : overlapping(mappings, region.range, &TracedMapping::range)) {
            if (start < mapping.range.start) {
                tally.add(0, {start, mapping.range.start});
            }
            start = std::max(start, mapping.range.end);
        }
        if (start < region.range.end) {
            tally.add(0, {start, region.range.end});
        }
    }
    return tally.ranked(blame);
}

} // namespace

const TracedMapping* TracedMoment::mappingAt(Address address) const {
    return itemAt<TracedMapping>(mappings, address, &TracedMapping::range);
}

TracedMoment momentOf(const TracePtr& trace, const CapturePtr& capture, const MappingReplay& mappings,
                      const HeapReplay& heap, bool runsToTheEnd) {
    TracedMoment moment{.trace = trace,
                        .capture = capture,
                        .blame = {trace, *capture},
                        .mappings = mappings.liveIn(*capture, runsToTheEnd),
                        .runsToTheEnd = runsToTheEnd};
    moment.sites = sitesOf(moment.mappings, *capture, moment.blame);
    if (const TraceInfo& info = moment.trace->info; info.options.heap) {
        moment.heap = heapUseOf(heap, *capture, moment.mappings, info, moment.blame);
    }
    return moment;
}

HeapPtr heapOf(const Capture& capture, const TracedMoment* moment) {
    return moment != nullptr && moment->heap ? moment->heap->model : capture.heap();
}

std::vector<std::string> warningsOf(const TracedMoment& moment) {
    std::vector<std::string> warnings = warningsOf(moment.trace->info);
    if (moment.runsToTheEnd) {
        warnings.emplace_back(
            "The program ended with no last capture, as after a crash, a kill or a move to the background. "
            "The calls that it made after the previous capture are counted too.");
    }
    return warnings;
}

} // namespace fragscope

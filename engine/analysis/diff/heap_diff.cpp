#include "engine/analysis/diff/heap_diff.h"

#include "engine/base/units.h"

#include <fmt/format.h>

#include <map>

namespace fragscope {
namespace {

/// Less growth than this gets no verdict.
constexpr std::int64_t leastHeapGrowth = mebibyte;

using HeapChanges = std::map<std::string, HeapChange>;

void addKinds(HeapChanges& kinds, BlockSums HeapChange::* side, const Heap& heap) {
    for (const BlockKind& kind : heap.kinds) {
        BlockSums& sums = kinds[nameOf(kind)].*side;
        sums = {sums.count + kind.all.count, sums.live + kind.all.live, sums.pinned + kind.all.pinned};
    }
}

void addCallSites(HeapChanges& changes, BlockSums HeapChange::* side, const TracedMoment& moment,
                  const TracedMoment& other) {
    for (const CallSite& site : sitesComparedWith(other, moment)) {
        BlockSums& sums = changes[moment.blame.nameOf(site.stack)].*side;
        sums = {sums.count + site.ranges.size(), sums.live + site.size};
    }
}

std::vector<HeapChange> largestGainFirst(const HeapChanges& all) {
    std::vector<HeapChange> changes;
    for (const auto& [name, change] : all) {
        if (change.delta() != 0) {
            changes.emplace_back(change).name = name;
        }
    }
    std::ranges::stable_sort(changes, std::greater(), &HeapChange::delta);
    return changes;
}

} // namespace

std::optional<HeapDiff> diffHeaps(const Capture& before, const TracedMoment* tracedBefore, const Capture& after,
                                  const TracedMoment* tracedAfter) {
    HeapDiff diff{heapOf(before, tracedBefore), heapOf(after, tracedAfter)};
    if (!diff.before || !diff.after || !diff.before->isRead() || !diff.after->isRead() ||
        diff.before->basis != diff.after->basis) {
        return std::nullopt;
    }
    const HeapSums was = diff.before->sums();
    const HeapSums is = diff.after->sums();
    diff.liveDelta = static_cast<std::int64_t>(is.live - was.live);
    diff.freeDelta = static_cast<std::int64_t>(is.free() - was.free());
    if (const auto from = was.freeInRam(), to = is.freeInRam(); from && to) {
        diff.freeInRamDelta = static_cast<std::int64_t>(*to - *from);
    }
    HeapChanges kinds;
    addKinds(kinds, &HeapChange::before, *diff.before);
    addKinds(kinds, &HeapChange::after, *diff.after);
    diff.kinds = largestGainFirst(kinds);
    if (diff.before->basis == HeapBasis::Trace) {
        diff.callSites = diffCallSites(*tracedBefore, *tracedAfter);
    }
    return diff;
}

const std::vector<CallSite>& sitesComparedWith(const TracedMoment& other, const TracedMoment& moment) {
    return moment.heap && other.heap ? moment.heap->sites : moment.sites;
}

std::vector<HeapChange> diffCallSites(const TracedMoment& before, const TracedMoment& after) {
    HeapChanges sites;
    addCallSites(sites, &HeapChange::before, before, after);
    addCallSites(sites, &HeapChange::after, after, before);
    return largestGainFirst(sites);
}

std::string describe(const HeapDiff& diff) {
    std::string figures = fmt::format("In the heap, memory in use changed by {} and free memory by {}.",
                                      formatSizeChange(diff.liveDelta), formatSizeChange(diff.freeDelta));
    // Free memory that takes no RAM, as after a trim, costs nothing.
    const std::int64_t idle = diff.freeInRamDelta.value_or(diff.freeDelta);
    if (std::max(diff.liveDelta, idle) <
        leastHeapGrowth + static_cast<std::int64_t>(diff.before->spread + diff.after->spread)) {
        return figures;
    }
    if (idle > diff.liveDelta) {
        return figures +
               " What grew is memory that the program has freed and the heap keeps: fragmentation, not a leak.";
    }
    const std::vector<HeapChange>& changes = diff.callSites.empty() ? diff.kinds : diff.callSites;
    const std::string most =
        changes.empty() ? ""
                        : fmt::format(" The largest gain, {}, is {} {}.", formatSizeChange(changes.front().delta()),
                                      diff.callSites.empty() ? "in" : "at", changes.front().name);
    return figures + " What grew is memory that the program has not freed: a leak or more data, not fragmentation." +
           most;
}

} // namespace fragscope

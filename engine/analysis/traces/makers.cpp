#include "engine/analysis/traces/makers.h"

#include <functional>
#include <unordered_set>

namespace fragscope {
namespace {

template <typename Item, typename Projection>
Makers makersAmong(const std::vector<Item>& items, const RangeSet& addresses, const Projection& rangeOf) {
    std::unordered_set<StackId> stacks;
    Bytes rest = addresses.size();
    for (const Range range : addresses.ranges()) {
        for (const Item& item : overlapping<Item>(items, range, rangeOf)) {
            stacks.insert(item.stack);
            rest -= range.intersection(std::invoke(rangeOf, item)).size();
        }
    }
    return {{stacks.begin(), stacks.end()}, rest};
}

} // namespace

Range tracedRangeAt(const TracedMoment& moment, Address address) {
    const Region& region = moment.capture->regionHolding(address);
    if (!region.isUsed() || region.kind == Kind::Image) {
        return region.range;
    }
    if (const TracedMapping* const mapping = moment.mappingAt(address)) {
        return mapping->range.intersection(region.range);
    }
    const auto below =
        overlapping<TracedMapping>(moment.mappings, {region.range.start, address}, &TracedMapping::range);
    const auto above = overlapping<TracedMapping>(moment.mappings, {address, region.range.end}, &TracedMapping::range);
    return {below.empty() ? region.range.start : below.back().range.end,
            above.empty() ? region.range.end : above.front().range.start};
}

std::vector<StackId> stacksWithin(const TracedMoment& moment, const RangeSet& addresses) {
    return moment.heap ? makersAmong(moment.heap->blocks, addresses, &HeapBlock::range).stacks
                       : makersAmong(moment.mappings, addresses, &TracedMapping::range).stacks;
}

Makers makersOf(const TracedMoment& moment, const RangeSet& addresses) {
    if (moment.heap) {
        if (Makers makers = makersAmong(moment.heap->blocks, addresses, &HeapBlock::range); makers.rest == 0) {
            return makers;
        }
    }
    return makersAmong(moment.mappings, addresses, &TracedMapping::range);
}

} // namespace fragscope

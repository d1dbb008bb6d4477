#include "engine/model/capture.h"

namespace fragscope {

Detail Capture::detail() const {
    if (heap_) {
        return Detail::Heap;
    }
    if (pages_) {
        return Detail::Pages;
    }
    return counters_.empty() ? Detail::Layout : Detail::Counters;
}

std::size_t Capture::regionAt(Address address) const {
    const auto after = std::ranges::upper_bound(regions_, address, {}, [](const Region& r) { return r.range.start; });
    return static_cast<std::size_t>(after - regions_.begin()) - 1;
}

RegionSpan Capture::regionsIn(Range range) const {
    const Range inside = range.intersection(limits().space());
    return inside.empty() ? RegionSpan{} : RegionSpan{regionAt(inside.start), regionAt(inside.end - 1) + 1};
}

RegionSpan Capture::allocationOf(std::size_t region) const {
    if (!regions_[region].isUsed()) {
        return {region, region + 1};
    }
    const auto belongs = [&](std::size_t other) {
        return regions_[other].isUsed() && regions_[other].allocationBase == regions_[region].allocationBase;
    };
    RegionSpan span{region, region + 1};
    while (span.first > 0 && belongs(span.first - 1)) {
        --span.first;
    }
    while (span.last < regions_.size() && belongs(span.last)) {
        ++span.last;
    }
    return span;
}

const Module* Capture::moduleAt(Address address) const {
    return itemAt<Module>(modules_, address, &Module::range);
}

Range Capture::wholeAt(Address address) const {
    const Module* const module = moduleAt(address);
    return module ? module->range : allocationAt(address);
}

} // namespace fragscope

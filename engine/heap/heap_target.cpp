#include "engine/heap/heap_target.h"

namespace fragscope {

Bytes HeapTarget::wordSize() const {
    return capture.process().bits.value_or(capture.limits().ceiling > 4 * gibibyte ? 64 : 32) == 64 ? 8 : 4;
}

Address HeapTarget::endOfOwnMemory(Address address, Address limit) const {
    Address end = address;
    for (const Region& region : overlapping<Region>(capture.regions(), {address, limit}, &Region::range)) {
        if (!isOwnMemory(region)) {
            break;
        }
        end = std::min(region.range.end, limit);
    }
    return end;
}

bool isPrivateData(const Region& region) {
    return region.state == State::Committed && !region.shared && region.protection.value_or(Protection()).write;
}

bool isOwnMemory(const Region& region) {
    return region.isUsed() && !region.shared && region.kind != Kind::Mapped;
}

HeapTarget runningTarget(const Capture& capture, const ProcessMemory& memory, const ProcessMemory& moduleFiles,
                         Progress& progress) {
    return {capture,      memory,  moduleFiles, capture.pages()->resident(), capture.pages()->swapped(),
            std::nullopt, progress};
}

HeapTarget dumpedTarget(const Capture& capture, const ProcessMemory& memory, const ProcessMemory& moduleFiles,
                        const RangeSet& dumped, Progress& progress) {
    std::vector<Range> data;
    for (const Region& region : capture.regions()) {
        if (isPrivateData(region)) {
            data.push_back(region.range);
        }
    }
    return {capture, memory, moduleFiles, dumped, RangeSet(std::move(data)).without(dumped), std::nullopt, progress};
}

} // namespace fragscope

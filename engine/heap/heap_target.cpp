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

void HeapTarget::copy(Address start, std::span<char> buffer) const {
    const Range range{start, start + buffer.size()};
    Bytes filled = 0;
    for (const Range run : readable.within(range)) {
        const Range part = run.intersection(range);
        std::ranges::fill(buffer.subspan(filled, part.start - start - filled), '\0');
        memory.read(part.start, buffer.subspan(part.start - start, part.size()));
        filled = part.end - start;
    }
    std::ranges::fill(buffer.subspan(filled), '\0');
}

std::vector<Range> HeapTarget::dataOf(const Module& module) const {
    std::vector<Range> ranges;
    for (const Region& region : overlapping<Region>(capture.regions(), module.range, &Region::range)) {
        if (isPrivateData(region)) {
            ranges.push_back(region.range);
        }
    }
    // In a dump, a module ends with its file, and its zero-filled data is the region above.
    if (const Region& above = capture.regionHolding(module.range.end);
        capture.regionHolding(module.range.end - 1).ownerIsFile && capture.pages() == nullptr &&
        above.kind == Kind::Private && isPrivateData(above)) {
        ranges.push_back(above.range);
    }
    return ranges;
}

std::optional<std::string> textAt(const ProcessMemory& memory, Address address, Bytes longest) {
    const std::string bytes = memory.readWhilePresent({address, address + longest});
    const std::size_t end = bytes.find('\0');
    return end == std::string::npos ? std::nullopt : std::optional(bytes.substr(0, end));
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

#include "engine/analysis/space/occupancy.h"

#include "engine/analysis/usage/totals.h"
#include "engine/base/text.h"
#include "engine/model/naming.h"

namespace fragscope {
namespace {

/// Windows needs these DLLs at the same address in every process.
bool isPinnedByWindows(std::string_view name) {
    constexpr std::array pinned{"ntdll.dll", "kernel32.dll", "kernelbase.dll", "user32.dll",
                                "wow64.dll", "wow64cpu.dll", "wow64win.dll"};
    return std::ranges::any_of(pinned, [name](const char* known) { return equalsIgnoringCase(name, known); });
}

bool canMove(const Capture& capture, const Region& region) {
    const bool isMainStack = region.role == Role::Stack && (capture.text(region.owner) == "[stack]" ||
                                                            region.threadId == capture.info().firstThreadId);
    const bool isPinned = region.kind == Kind::Image && capture.traits().loadsPeImages &&
                          isPinnedByWindows(fileName(capture.text(region.owner)));
    return region.state != State::Unknown && region.role != Role::System && !isMainStack && !isPinned;
}

} // namespace

Occupancy::Occupancy(const Capture& capture) : capture_(capture) {
    const std::span<const Region> regions = capture.regions();
    for (std::size_t next = 0; next < regions.size();) {
        const Region& first = regions[next];
        if (first.isFree()) {
            ++next;
            continue;
        }
        // A Linux module may have holes between its segments, and moves with them.
        const Module* const module = first.kind == Kind::Image ? capture.moduleAt(first.range.start) : nullptr;
        const RegionSpan span{next, (module ? capture.regionsIn(module->range) : capture.allocationOf(next)).last};
        units_.push_back({.range = capture.rangeOf(span),
                          .region = mainRegionOf(capture, span),
                          .module = module,
                          .movable = std::ranges::all_of(regions.subspan(span.first, span.size()),
                                                         [&](const Region& r) { return canMove(capture, r); }),
                          .growsDown = first.growsDown});
        sizesBefore_.push_back(sizesBefore_.back() + units_.back().range.size());
        next = span.last;
    }
}

Gap Occupancy::gapWithout(UnitSpan span) const {
    const Address start = span.first == 0 ? 0 : units_[span.first - 1].range.end;
    if (span.last == units_.size()) {
        return {{start, capture_.limits().ceiling}};
    }
    return {{start, units_[span.last].range.start}, units_[span.last].growsDown};
}

} // namespace fragscope

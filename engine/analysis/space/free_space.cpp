#include "engine/analysis/space/free_space.h"

namespace fragscope {
namespace {

/// The common case, which is much quicker to recognise than to work out.
bool isWhollyUsable(Gap gap, const Limits& limits) {
    const auto holdsIt = [&](Range window) { return window.contains(gap.range); };
    return !gap.underStack && gap.range.start >= limits.floor && (gap.range.start & (limits.granularity - 1)) == 0 &&
           (limits.searchWindows.empty() || std::ranges::any_of(limits.searchWindows, holdsIt));
}

} // namespace

Result<void> requireKnownFreeSpace(const Capture& capture) {
    if (std::ranges::count(capture.regions(), State::Unknown, &Region::state) == 0) {
        return {};
    }
    return fail(Cause::BadInput, "This source does not say which addresses are free.",
                "Use the running process, or a dump or listing of its whole address space.");
}

Gap gapAt(const Capture& capture, Range range) {
    return {range, range.end < capture.limits().ceiling && capture.regionHolding(range.end).growsDown};
}

FreeBlock freeBlockAt(const Capture& capture, std::size_t region) {
    const Limits& limits = capture.limits();
    const auto& regions = capture.regions();
    const Gap gap{regions[region].range, region + 1 < regions.size() && regions[region + 1].growsDown};
    if (isWhollyUsable(gap, limits)) {
        return {gap.range, gap.range};
    }
    FreeBlock block{gap.range, roomIn(gap, limits)};

    const Range open = openPartOf(gap, limits);
    const Range anywhere = limits.space();
    Bytes reachable = 0;
    Address countedUpTo = 0;
    for (const Range window :
         limits.searchWindows.empty() ? std::span(&anywhere, 1) : std::span(limits.searchWindows)) {
        const Range part = open.intersection(window);

        if (!part.empty()) {
            reachable += Range{std::max(part.start, countedUpTo), part.end}.size();
            countedUpTo = std::max(countedUpTo, part.end);
        }
    }
    block.unusable = block.range.size() - reachable;
    return block;
}

std::vector<FreeBlock> freeBlocksOf(const Capture& capture) {
    std::vector<FreeBlock> blocks;
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        if (capture.regions()[i].isFree()) {
            blocks.push_back(freeBlockAt(capture, i));
        }
    }
    std::ranges::stable_sort(blocks, std::greater(), [](const FreeBlock& block) { return block.range.size(); });
    return blocks;
}

std::vector<SizeClass> sizeHistogram(std::span<const FreeBlock> blocks, const Limits& limits) {
    std::vector<SizeClass> classes{{.from = limits.pageSize}};
    while (classes.back().from * 4 <= std::min(4 * gibibyte, limits.ceiling - 1)) {
        classes.push_back({.from = classes.back().from * 4});
    }
    for (const FreeBlock& block : blocks) {
        SizeClass& sizeClass = *(
            std::ranges::upper_bound(classes.begin() + 1, classes.end(), block.range.size(), {}, &SizeClass::from) - 1);
        ++sizeClass.count;
        sizeClass.total += block.range.size();
    }
    return classes;
}

} // namespace fragscope

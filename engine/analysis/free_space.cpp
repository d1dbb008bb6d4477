#include "engine/analysis/free_space.h"

namespace fragscope {

FreeBlock freeBlockAt(const Capture& capture, std::size_t region) {
    const Limits& limits = capture.limits();
    const auto& regions = capture.regions();
    FreeBlock block{.range = regions[region].range};

    Range open{alignUp(std::max(block.range.start, limits.floor), limits.granularity), block.range.end};
    if (region + 1 < regions.size() && regions[region + 1].growsDown) {
        open.end -= std::min(open.end, limits.stackGuardGap);
    }

    const Range anywhere = limits.space();
    Bytes reachable = 0;
    Address countedUpTo = 0;
    for (const Range window :
         limits.searchWindows.empty() ? std::span(&anywhere, 1) : std::span(limits.searchWindows)) {
        const Range part = open.intersection(window);
        if (part.size() > block.usable.size()) {
            block.usable = part;
        }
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

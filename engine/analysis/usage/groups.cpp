#include "engine/analysis/usage/groups.h"

#include "engine/analysis/space/free_space.h"
#include "engine/model/naming.h"

namespace fragscope {

void OwnerIndex::add(const Capture& capture) {
    for (const Region& region : capture.regions()) {
        if (region.isUsed()) {
            ranges_[std::string(ownerGroup(capture, region))].push_back(region.range);
        }
    }
}

std::vector<Range> OwnerIndex::rangesOf(std::string_view owner) const {
    const auto found = ranges_.find(owner);
    return found == ranges_.end() ? std::vector<Range>() : found->second;
}

std::vector<Range> rangesOfType(const Capture& capture, Type type) {
    std::vector<Range> ranges;
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        const Region& region = capture.regions()[i];
        if (!region.isFree()) {
            if (typeOf(region) == type) {
                ranges.push_back(region.range);
            }
        } else if (type == Type::Free) {
            ranges.push_back(freeBlockAt(capture, i).usable);
        } else if (const FreeBlock block = freeBlockAt(capture, i); type == Type::Unusable && block.unusable > 0) {
            const Range usable = block.usable.empty() ? Range{block.range.end, block.range.end} : block.usable;
            ranges.insert(ranges.end(), {{block.range.start, usable.start}, {usable.end, block.range.end}});
        }
    }
    return ranges;
}

} // namespace fragscope

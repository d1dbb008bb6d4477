#include "render/heap_index.h"

#include "render/scale.h"

namespace fragscope {

HeapIndex::HeapIndex(RangeSet held, std::vector<Range> blocks) : held_(std::move(held)), blocks_(std::move(blocks)) {
    before_.reserve(blocks_.size() + 1);
    for (const Range block : blocks_) {
        before_.push_back(before_.back() + block.size());
    }
}

std::optional<HeapMix> HeapIndex::mixIn(Range range) const {
    const auto held = held_.within(range);
    const Range part = held.empty() ? Range() : range.intersection({held.front().start, held.back().end});
    if (2 * part.size() <= range.size()) {
        return std::nullopt;
    }
    const auto blocks = overlapping<Range>(blocks_, part);
    if (blocks.empty()) {
        return HeapMix();
    }
    const auto first = static_cast<std::size_t>(blocks.data() - blocks_.data());
    const Bytes outside = Range{blocks.front().start, part.start}.size() + Range{part.end, blocks.back().end}.size();
    const Bytes live = before_[first + blocks.size()] - before_[first] - outside;
    return HeapMix{static_cast<std::uint8_t>(std::max<Bytes>(scaledDown(live, 255, part.size()), 1)),
                   part.contains(blocks.back().start) && blocks.back().size() / 4 >= range.size()};
}

} // namespace fragscope

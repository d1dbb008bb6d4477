#include "engine/base/range.h"

#include "engine/base/compiler.h"

namespace fragscope {

std::uint64_t scaledDown(std::uint64_t value, std::uint64_t numerator, std::uint64_t denominator) {
    return divideProduct(value, numerator, denominator).quotient;
}

std::uint64_t scaledUp(std::uint64_t value, std::uint64_t numerator, std::uint64_t denominator) {
    const Division division = divideProduct(value, numerator, denominator);
    return division.quotient + (division.remainder > 0 ? 1 : 0);
}

RangeSet::RangeSet(std::vector<Range> ranges) {
    if (!std::ranges::is_sorted(ranges)) {
        std::ranges::sort(ranges);
    }
    for (const Range range : ranges) {
        if (range.empty()) {
            continue;
        }
        if (!ranges_.empty() && range.start <= ranges_.back().end) {
            ranges_.back().end = std::max(ranges_.back().end, range.end);
        } else {
            ranges_.push_back(range);
        }
    }
}

Bytes RangeSet::size() const {
    Bytes total = 0;
    for (const Range range : ranges_) {
        total += range.size();
    }
    return total;
}

Range RangeSet::hull() const {
    return empty() ? Range{} : Range{ranges_.front().start, ranges_.back().end};
}

std::span<const Range> RangeSet::within(Range window) const {
    return overlapping(ranges(), window);
}

Bytes RangeSet::sizeWithin(Range window) const {
    Bytes total = 0;
    for (const Range range : within(window)) {
        total += range.intersection(window).size();
    }
    return total;
}

RangeSet RangeSet::without(const RangeSet& other) const {
    std::vector<Range> kept;
    for (Range rest : ranges_) {
        for (const Range taken : other.within(rest)) {
            kept.push_back({rest.start, taken.start});
            rest.start = taken.end;
        }
        kept.push_back(rest);
    }
    return RangeSet(std::move(kept));
}

RangeSet RangeSet::toggled(Range range) const {
    std::vector<Range> ranges = ranges_;
    const auto holder = std::ranges::find_if(ranges, [range](Range held) { return held.contains(range); });
    if (holder == ranges.end()) {
        ranges.push_back(range);
    } else {
        const Range above{range.end, holder->end};
        holder->end = range.start;
        ranges.push_back(above);
    }
    return RangeSet(std::move(ranges));
}

} // namespace fragscope

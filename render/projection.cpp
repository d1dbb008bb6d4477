#include "render/projection.h"

#include <cmath>

namespace fragscope {
namespace {

constexpr Bytes page = 4 * kibibyte;
/// The smallest range that the view may show: two pages a row, in 32 rows.
constexpr Bytes closestView = 256 * kibibyte;

Position shortestSpanAt(const Scale& scale, Address address) {
    const Address start = alignDown(std::min(address, scale.end() - 1), page);
    const Position pageLength = scale.positionOf(start + page) - scale.positionOf(start);
    constexpr Bytes pages = closestView / page;
    return std::min(pageLength, Scale::length / pages) * pages;
}

/// A viewport with `position` at `offset` from its start, as nearly as the ends of the map allow.
Viewport placed(Position span, Position position, Position offset) {
    return {std::min(position - std::min(position, offset), Scale::length - span), span};
}

} // namespace

Viewport Viewport::around(const Scale& scale, Range range, Position context) {
    const Position start = scale.positionOf(range.start);
    const Position size = scale.positionOf(range.end) - start;
    const Position span =
        std::max({std::min(size, Scale::length / context) * context, size, shortestSpanAt(scale, range.start)});
    return placed(span, start + size / 2, span / 2);
}

Range Viewport::addresses(const Scale& scale) const {
    return {scale.addressAt(origin), scale.addressAt(origin + span)};
}

Viewport Viewport::carriedOver(const Scale& from, const Scale& to) const {
    if (showsAll() || &from == &to) {
        return *this;
    }
    const Range range = addresses(from);
    const Position start = to.positionOf(range.start);
    const Position size = to.positionOf(range.end) - start;
    return size == 0 ? Viewport() : Viewport{start, size};
}

Viewport Viewport::centredOn(Position position) const {
    return placed(span, position, span / 2);
}

Viewport Viewport::revealing(const Scale& scale, Range range) const {
    const Position start = scale.positionOf(range.start);
    const Position end = scale.positionOf(range.end);
    if (origin <= start && end <= origin + span) {
        return *this;
    }
    return end - start > span ? around(scale, range) : centredOn(start + (end - start) / 2);
}

Position Projection::positionOf(std::size_t cell) const {
    return viewport_.origin + scaledDown(viewport_.span, cell, grid_.cellCount());
}

std::size_t Projection::cellsBefore(Position position) const {
    const Position offset = std::min(position - std::min(position, viewport_.origin), viewport_.span);
    return scaledUp(offset, grid_.cellCount(), viewport_.span);
}

Address Projection::roundStartOfRow(std::size_t row) const {
    const Range range{startOf(row * grid_.columns), startOf((row + 1) * grid_.columns)};
    return range.size() >= 16 * page ? alignDown(range.start, page) : range.start;
}

Range Projection::rangeOf(std::size_t cell) const {
    const Address start = startOf(cell);
    return {start, std::max(startOf(cell + 1), start + 1)};
}

CellSpan Projection::cellsOf(Range range) const {
    const Range visible = range.intersection({startOf(0), rangeOf(grid_.cellCount() - 1).end});
    if (visible.empty()) {
        return {};
    }
    const std::size_t firstInside = cellsBefore(scale_->positionOf(visible.start));
    const bool beginsInCellBefore = firstInside > 0 && startOf(firstInside) > visible.start;
    return {firstInside - (beginsInCellBefore ? 1 : 0), cellsBefore(scale_->positionOf(visible.end))};
}

Viewport Projection::zoomed(double factor, std::size_t cell, Address anchor) const {
    const double wanted = std::min(static_cast<double>(viewport_.span) / factor, static_cast<double>(Scale::length));
    const Position span =
        std::max(static_cast<Position>(wanted), std::min(shortestSpanAt(*scale_, anchor), viewport_.span));
    return placed(span, scale_->positionOf(anchor), scaledDown(span, 2 * cell + 1, 2 * grid_.cellCount()));
}

Viewport Projection::panned(std::int64_t cells) const {
    const auto count = std::min(static_cast<std::size_t>(std::abs(cells)), grid_.cellCount());
    const Position distance = scaledDown(viewport_.span, count, grid_.cellCount());
    return cells < 0 ? placed(viewport_.span, viewport_.origin, distance)
                     : placed(viewport_.span, viewport_.origin + distance, 0);
}

} // namespace fragscope

#include "render/projection.h"

#include <cmath>

namespace fragscope {
namespace {

/// The smallest range that the view may show: two pages a row, in 32 rows.
constexpr Bytes closestView = 256 * kibibyte;

Position shortestSpanAt(const Scale& scale, Address address) {
    constexpr Bytes pages = closestView / Scale::page;
    return std::min(scale.pageLengthAt(address), Scale::length / pages) * pages;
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
    if (to.mode() == ScaleMode::Memory) {
        return around(to, range, 1);
    }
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

Projection::Projection(const Scale& scale, Viewport viewport, Grid grid)
    : scale_(&scale), viewport_(viewport), grid_(grid), cellsInView_(grid.cellCount()) {
    const Position end = viewport.origin + viewport.span;
    const std::span<const Area> areas = scale.areas();
    for (std::size_t i = 0; i < areas.size(); ++i) {
        const Position from = std::max(viewport.origin, scale.positionOf(areas[i].start));
        const Position to = i + 1 == areas.size() ? end : std::min(end, scale.positionOf(areas[i + 1].start));
        if (from < to) {
            stretches_.push_back({i, {}, from, to});
        }
    }
    // An area ends anywhere in its last row, so all but one may need a row more than their share.
    const std::size_t spareRows = stretches_.size() * (headingRows + 1);
    if (stretches_.empty() || grid.rows < spareRows + 2) {
        stretches_ = {{0, {0, cellsInView_}, viewport.origin, end}};
        return;
    }
    cellsInView_ = (grid.rows + 1 - spareRows) * grid.columns;
    // The whole map does not move, so it can use the rows that turn out to be spare.
    const std::size_t step = std::max<std::size_t>(grid.columns / 4, 1);
    while (viewport.showsAll() && layOutStretches(cellsInView_ + step) <= grid.cellCount()) {
        cellsInView_ += step;
    }
    layOutStretches(cellsInView_);
}

std::size_t Projection::layOutStretches(std::size_t cellsInView) {
    std::size_t cell = 0;
    for (Stretch& stretch : stretches_) {
        const std::size_t first = alignUp(cell, grid_.columns) + headingRows * grid_.columns;
        cell = first + scaledUp(stretch.end - stretch.start, cellsInView, viewport_.span);
        stretch.cells = {first, cell};
    }
    return cell;
}

Position Projection::positionOf(std::size_t cell) const {
    for (const Stretch& stretch : stretches_) {
        if (cell < stretch.cells.last) {
            return stretch.start + scaledDown(viewport_.span, remainderOf(cell, stretch.cells.first), cellsInView_);
        }
    }
    return stretches_.back().end;
}

std::size_t Projection::cellsBefore(Position position) const {
    for (const Stretch& stretch : stretches_) {
        if (position <= stretch.end) {
            return stretch.cells.first + scaledUp(remainderOf(position, stretch.start), cellsInView_, viewport_.span);
        }
    }
    return stretches_.back().cells.last;
}

Address Projection::roundStartOfRow(std::size_t row) const {
    const Range range{startOf(row * grid_.columns), startOf((row + 1) * grid_.columns)};
    return range.size() >= 16 * Scale::page ? alignDown(range.start, Scale::page) : range.start;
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
    CellSpan cells{firstInside - (beginsInCellBefore ? 1 : 0), cellsBefore(scale_->positionOf(visible.end))};
    for (std::size_t i = 1; i < stretches_.size(); ++i) {
        if (cells.first == stretches_[i - 1].cells.last && cells.last > cells.first) {
            cells.first = stretches_[i].cells.first;
        }
    }
    return cells;
}

Viewport Projection::zoomed(double factor, std::size_t cell, Address anchor) const {
    const double wanted = std::min(static_cast<double>(viewport_.span) / factor, static_cast<double>(Scale::length));
    const Position span =
        std::max(static_cast<Position>(wanted), std::min(shortestSpanAt(*scale_, anchor), viewport_.span));
    const Position target = scale_->positionOf(anchor);
    Viewport result = placed(span, target, scaledDown(span, 2 * cell + 1, 2 * grid_.cellCount()));
    // Which areas are in view decides where their headings push the cells, so the place is found in a few steps.
    for (int step = 0; step < 3 && hasHeadings(); ++step) {
        const Projection next(*scale_, result, grid_);
        result =
            placed(span, target, std::min(next.positionOf(cell) - result.origin + next.cellLength() / 2, span - 1));
    }
    return result;
}

Viewport Projection::panned(std::int64_t cells) const {
    const auto count = std::min(static_cast<std::size_t>(std::abs(cells)), cellsInView_);
    const Position distance = scaledDown(viewport_.span, count, cellsInView_);
    return cells < 0 ? placed(viewport_.span, viewport_.origin, distance)
                     : placed(viewport_.span, viewport_.origin + distance, 0);
}

} // namespace fragscope

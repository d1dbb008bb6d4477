#pragma once

#include "render/scale.h"

namespace fragscope {

/// The stretch of the map that is on screen. The default is all of it.
struct Viewport {
    Position origin = 0;
    Position span = Scale::length;

    /// The range in the middle of a view that is `context` times as long.
    static Viewport around(const Scale& scale, Range range, Position context = 2);

    bool showsAll() const { return span == Scale::length; }
    Range addresses(const Scale& scale) const;
    /// The same addresses on another scale.
    Viewport carriedOver(const Scale& from, const Scale& to) const;
    /// With `position` in its middle, as nearly as the ends of the map allow.
    Viewport centredOn(Position position) const;
    /// Moved, and zoomed out if need be, so that all of the range is in view. Unchanged if it is already.
    Viewport revealing(const Scale& scale, Range range) const;

    friend bool operator==(const Viewport&, const Viewport&) = default;
};

/// Cells run left to right, then down, and are numbered so.
struct Grid {
    std::size_t columns = 1;
    std::size_t rows = 1;

    std::size_t cellCount() const { return columns * rows; }

    friend bool operator==(const Grid&, const Grid&) = default;
};

struct CellSpan {
    std::size_t first = 0;
    std::size_t last = 0;

    std::size_t size() const { return last - first; }
    bool empty() const { return last == first; }
};

/// Addresses to cells and back, in integers. Drawing and picking both go through it. It must not outlive the scale.
class Projection {
public:
    Projection(const Scale& scale, Viewport viewport, Grid grid) : scale_(&scale), viewport_(viewport), grid_(grid) {}

    const Scale& scale() const { return *scale_; }
    Grid grid() const { return grid_; }

    /// `cell` may be one past the last.
    Address startOf(std::size_t cell) const { return scale_->addressAt(positionOf(cell)); }
    Address startOf(std::size_t cell, Seeker& seeker) const { return scale_->addressAt(positionOf(cell), seeker); }
    /// For the ruler: the page that the row starts in, or the very address if the row is only a few pages long.
    Address roundStartOfRow(std::size_t row) const;
    /// At least one byte.
    Range rangeOf(std::size_t cell) const;
    /// The cells that hold any of the range; none if it is out of view.
    CellSpan cellsOf(Range range) const;

    /// Magnified by `factor`, with `anchor` staying in `cell`. It stops at the whole map, and at a few pages a row.
    Viewport zoomed(double factor, std::size_t cell, Address anchor) const;
    /// Moved towards higher addresses by this many cells.
    Viewport panned(std::int64_t cells) const;

private:
    Position positionOf(std::size_t cell) const;
    /// How many cells begin before the position.
    std::size_t cellsBefore(Position position) const;

    const Scale* scale_;
    Viewport viewport_;
    Grid grid_;
};

} // namespace fragscope

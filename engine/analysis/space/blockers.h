#pragma once

#include "engine/analysis/space/occupancy.h"

namespace fragscope {

struct Blocker {
    Unit unit;
    /// The usable block that moving it alone would open.
    Range opened;
    /// For a module: a free place that is out of the way, and that no other blocker of the same list was given.
    std::optional<Address> suggestedBase;
};

/// The dynamic loader and the C library of a Linux process. They are in place before any of the program's code runs.
bool isPlacedAtStart(const Capture& capture, const Module& module);

/// The units that can move and that bound free space: the largest opened block first, then the smallest unit.
std::vector<Blocker> rankBlockers(const Capture& capture);

/// The neighbouring units whose moving makes room for the request: the fewest, then the smallest in bytes.
/// Nothing if it is something that cannot move that stands in the way. Linear in the units.
std::optional<UnitSpan> cheapestClearing(const Occupancy& occupancy, Bytes size, const Constraints& constraints);

/// These units as blockers, with suggested bases that lie clear of the gap that they would leave.
std::vector<Blocker> blockersIn(const Occupancy& occupancy, UnitSpan span);

/// The usable blocks that there would be where these ranges are, if all that they hold were gone.
RangeSet blocksOpenedBy(const Capture& capture, const RangeSet& moved);

} // namespace fragscope

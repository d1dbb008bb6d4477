#pragma once

#include "engine/analysis/space/occupancy.h"

namespace fragscope {

struct Blocker {
    Unit unit;
    /// The usable block that would result from moving only this unit.
    Range opened;
    /// For a module, a free address outside `opened` to move it to. No two blockers of one list get the same place.
    std::optional<Address> suggestedBase;
};

/// Whether the module is a Linux process's dynamic loader or C library. Both are loaded before the program's code runs.
bool isPlacedAtStart(const Capture& capture, const Module& module);

/// The movable units that border free space. Sorted by opened block, largest first, then by size, smallest first.
std::vector<Blocker> rankBlockers(const Capture& capture);

/// Finds neighbouring units to move so that the request fits. It prefers the fewest units, then the fewest bytes.
/// Returns nothing if immovable units are in the way. Takes linear time in the number of units.
std::optional<UnitSpan> cheapestClearing(const Occupancy& occupancy, Bytes size, const Constraints& constraints);

/// The units of `span` as blockers. Their suggested bases lie outside the gap that the units would leave.
std::vector<Blocker> blockersIn(const Occupancy& occupancy, UnitSpan span);

/// The usable blocks that would result if everything in `moved` were freed.
RangeSet blocksOpenedBy(const Capture& capture, const RangeSet& moved);

} // namespace fragscope

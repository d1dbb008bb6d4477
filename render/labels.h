#pragma once

#include "render/cells.h"

namespace fragscope {

struct Label {
    /// Within one row.
    CellSpan room;
    /// The same thing said in ever fewer letters. The first that fits is drawn.
    std::vector<std::string> texts;
    bool isLargestFree = false;
    /// On free space, or on a block that is paled because it did not change.
    bool isFaint = false;
};

/// A label for each block that is wide enough for one. A module has one for all of it until its parts have room.
std::vector<Label> labelsFor(const MapLayer& layer, Grid grid, std::span<const MapCell> cells);

/// Labels each block, which is free or would be, with its size, in place of the labels of the free space in it.
void labelPreview(std::vector<Label>& labels, const Capture& capture, const Projection& projection,
                  const RangeSet& blocks);

} // namespace fragscope

#pragma once

#include "render/cells.h"

namespace fragscope {

struct Label {
    /// The cells available for the text. They lie in one row.
    CellSpan room;
    /// Alternative texts, from longest to shortest. The first that fits is drawn.
    std::vector<std::string> texts;
    bool isLargestFree = false;
    /// True on free space, and on a block that is faded because it did not change.
    bool isFaint = false;
};

/// A label for each block that is wide enough. A module has a single label until its regions have room for their own.
std::vector<Label> labelsFor(const MapLayer& layer, Grid grid, std::span<const MapCell> cells);

/// Labels each previewed block with its size, replacing the labels of the free space in it. The blocks are free, or
/// would become free.
void labelPreview(std::vector<Label>& labels, const Capture& capture, const Projection& projection,
                  const RangeSet& blocks);

} // namespace fragscope

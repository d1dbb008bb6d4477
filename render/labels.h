#pragma once

#include "render/cells.h"

namespace fragscope {

struct Label {
    /// The cells available for the text. They lie in one row.
    CellSpan room;
    /// Alternative texts, from longest to shortest. The first that fits is drawn.
    std::vector<std::string> texts;
    bool isLargestFree = false;
    /// True on free space, and on a block that is faded because it did not change or is not selected.
    bool isFaint = false;
};

/// A label for each block that is wide enough. A module has a single label until its regions have room for their own.
/// Many blocks with the same name and size share one label.
std::vector<Label> labelsFor(const MapLayer& layer, Grid grid, std::span<const MapCell> cells);

/// For the Memory view: the name of each module, file and stack that has room, unless its area has that name.
std::vector<Label> memoryLabelsFor(const MapLayer& layer, const Projection& projection, std::span<const MapCell> cells);

struct Heading {
    /// The blank cells above the area.
    CellSpan room;
    std::string name;
    /// "332 MiB · 9% in use"
    std::string note;
};

/// One for each area in view. The figures are for all of the area.
std::vector<Heading> headingsFor(const MapLayer& layer, const Projection& projection);

/// Labels each previewed block with its size, replacing the labels of the free space in it. The blocks are free, or
/// would become free.
void labelPreview(std::vector<Label>& labels, const Capture& capture, const Projection& projection,
                  const RangeSet& blocks);

} // namespace fragscope

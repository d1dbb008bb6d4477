#pragma once

#include "app/gui/map/hover_text.h"

namespace fragscope::gui {

// These are about a heap that was read from memory. trace_lines.h has those about a traced one.

/// The block, or the whole hole, under the pointer. Nothing unless the map is zoomed in far enough to tell it from its
/// neighbours.
std::optional<Block> blockUnder(const Scene::Side& side, const MapHit& hit);

/// Tooltip lines about that block or hole, or else about how full the cell is. There are none outside a heap.
std::vector<HoverText::Line> heapLines(const Scene& scene, const MapHit& hit);

} // namespace fragscope::gui

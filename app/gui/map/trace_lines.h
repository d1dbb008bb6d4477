#pragma once

#include "app/gui/session/scene.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

/// The range that a click selects. If the cell holds just one live heap block and the map is zoomed in far enough, it
/// is that block. Otherwise it is the part of the region that one traced call created or, without a trace, the region.
Range rangeUnder(const Scene::Side& side, const MapHit& hit);

// Tooltip lines about the place under the pointer. Each is empty if the trace has nothing on that place.

/// "Mapped by load_level (game.cpp:88), with mmap"
QString makerLine(const Scene::Side& side, const MapHit& hit);
/// Describes the heap blocks or the hole in the cell, with the call site that allocated the block or pins the hole.
QString heapLine(const Scene::Side& side, const MapHit& hit);

} // namespace fragscope::gui

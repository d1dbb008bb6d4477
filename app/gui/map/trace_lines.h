#pragma once

#include "app/gui/session/scene.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

/// What a click means: the one live block in the cell, once the map is zoomed in far enough to point at it; or else the
/// part of the region that one traced call made; or with no trace, the region.
Range rangeUnder(const Scene::Side& side, const MapHit& hit);

// What a trace says of the place that is pointed at. Each is empty where it says nothing.

/// "Mapped by load_level (game.cpp:88), with mmap"
QString makerLine(const Scene::Side& side, const MapHit& hit);
/// The block, the blocks or the hole in the cell, and who made or pins it.
QString heapLine(const Scene::Side& side, const MapHit& hit);

} // namespace fragscope::gui

#pragma once

#include "render/map_layer.h"
#include "render/scale.h"

namespace fragscope {

/// One capture, or two side by side on one scale.
struct MapScene {
    std::vector<std::shared_ptr<const MapLayer>> layers;
    std::shared_ptr<const Scale> scale;
};

} // namespace fragscope

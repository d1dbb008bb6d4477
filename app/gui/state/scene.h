#pragma once

#include "engine/analysis/diff.h"
#include "engine/analysis/summary.h"
#include "render/map_scene.h"

namespace fragscope::gui {

using CaptureId = int;

/// What is on screen, with all that had to be worked out for it. Immutable.
struct Scene {
    struct Side {
        CaptureId id = 0;
        CapturePtr capture;
        Summary summary;
    };

    /// One, or A and B.
    std::vector<Side> sides;
    /// From A to B.
    std::shared_ptr<const Diff> diff;
    MapScene map;
    std::vector<std::string> leadingOwners;
};

using ScenePtr = std::shared_ptr<const Scene>;

/// Takes time in proportion to the regions. The summaries of `sides` are filled in. `previousScale`, if given, is
/// kept as long as it still serves.
ScenePtr buildScene(std::vector<Scene::Side> sides, ScaleMode mode, std::shared_ptr<const Scale> previousScale);

} // namespace fragscope::gui

#pragma once

#include "app/gui/session/open_capture.h"
#include "engine/analysis/diff/page_diff.h"
#include "engine/analysis/findings/findings.h"
#include "engine/analysis/usage/groups.h"
#include "render/map_scene.h"

namespace fragscope::gui {

/// What is on screen, with all that had to be worked out for it. Immutable.
struct Scene {
    struct Side {
        CaptureId id = 0;
        CapturePtr capture;
        std::shared_ptr<const Finding> trend;
        /// Null unless it is from a trace.
        TracedMomentPtr traced;
        Summary summary;
        std::shared_ptr<const Explanation> explanation;

        /// Null unless its heap was traced.
        const HeapUse* heap() const { return traced && traced->heap ? &*traced->heap : nullptr; }
    };

    /// One, or A and B.
    std::vector<Side> sides;
    /// From A to B.
    std::shared_ptr<const Diff> diff;
    /// With a diff: that of the pages, or why there is none.
    Result<std::shared_ptr<const PageDiff>> pages;
    /// With a diff by owner: where each owner lies, on either side.
    OwnerIndex owners;
    MapScene map;
    std::vector<std::string> leadingOwners;
};

using ScenePtr = std::shared_ptr<const Scene>;

/// Takes time in proportion to the regions. The summaries and explanations of `sides` are filled in, from `previous`
/// where that has the same capture. With `holdScale`, its scale is kept as long as it still serves.
ScenePtr buildScene(std::vector<Scene::Side> sides, ScaleMode mode, const Scene* previous, bool holdScale);

} // namespace fragscope::gui

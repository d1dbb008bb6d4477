#pragma once

#include "app/gui/session/open_capture.h"
#include "engine/analysis/diff/heap_diff.h"
#include "engine/analysis/diff/page_diff.h"
#include "engine/analysis/findings/findings.h"
#include "engine/analysis/usage/groups.h"
#include "render/map_scene.h"

namespace fragscope::gui {

/// The captures on screen, with everything that was computed from them. Immutable.
struct Scene {
    struct Side {
        CaptureId id = 0;
        CapturePtr capture;
        std::shared_ptr<const Finding> trend;
        /// Null unless the capture is from a trace.
        TracedMomentPtr traced;
        Summary summary;
        std::shared_ptr<const Explanation> explanation;

        /// Null unless the heap was traced.
        const HeapUse* tracedHeap() const { return traced && traced->heap ? &*traced->heap : nullptr; }
        /// Null unless there are figures for the heap, read or traced.
        HeapPtr heap() const;
    };

    /// One side, or sides A and B.
    std::vector<Side> sides;
    /// The changes from A to B, in a comparison.
    std::shared_ptr<const Diff> diff;
    /// In a comparison: the diff of the pages, or the reason that there is none.
    Result<std::shared_ptr<const PageDiff>> pages;
    /// In a comparison of two heaps.
    std::shared_ptr<const HeapDiff> heaps;
    /// In a comparison by owner: where each owner lies, on either side.
    OwnerIndex owners;
    MapScene map;
    std::vector<std::string> leadingOwners;
};

using ScenePtr = std::shared_ptr<const Scene>;

/// Takes time proportional to the number of regions. Fills in the summary and explanation of each side, reusing those
/// of `previous` for the same capture. With `holdScale`, keeps the scale of `previous` while it still fits.
ScenePtr buildScene(std::vector<Scene::Side> sides, ScaleMode mode, const Scene* previous, bool holdScale);

} // namespace fragscope::gui

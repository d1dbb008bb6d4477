#include "app/gui/state/scene.h"

#include "render/palette.h"

namespace fragscope::gui {

ScenePtr buildScene(std::vector<Scene::Side> sides, ScaleMode mode, std::shared_ptr<const Scale> previousScale) {
    Scene scene{std::move(sides)};
    std::vector<CapturePtr> captures;
    std::ranges::transform(scene.sides, std::back_inserter(captures), &Scene::Side::capture);
    if (captures.size() == 2) {
        scene.diff = std::make_shared<const Diff>(diffCaptures(captures[0], captures[1]));
    }
    for (Scene::Side& side : scene.sides) {
        side.summary = summarize(*side.capture);
        scene.map.layers.push_back(
            std::make_shared<const MapLayer>(side.capture, side.summary.largestFreeBlock,
                                             scene.diff ? changedRanges(*scene.diff, *side.capture) : RangeSet()));
    }
    scene.map.scale = std::make_shared<const Scale>(mode, captures);
    if (previousScale && previousScale->canStandInFor(*scene.map.scale)) {
        scene.map.scale = std::move(previousScale);
    }
    scene.leadingOwners = leadingOwners(captures);
    return std::make_shared<const Scene>(std::move(scene));
}

} // namespace fragscope::gui

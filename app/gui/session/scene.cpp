#include "app/gui/session/scene.h"

#include "render/palette.h"

namespace fragscope::gui {

namespace {

void analyse(Scene::Side& side, const Scene* previous) {
    for (const Scene::Side& known : previous ? std::span(previous->sides) : std::span<const Scene::Side>()) {
        if (known.capture == side.capture && known.trend == side.trend && known.traced == side.traced) {
            side.summary = known.summary;
            side.explanation = known.explanation;
            return;
        }
    }
    side.summary = summarize(*side.capture);
    side.explanation = std::make_shared<const Explanation>(
        explain(*side.capture, side.summary, {side.trend.get(), side.traced.get()}));
}

} // namespace

HeapPtr Scene::Side::heap() const {
    const HeapPtr found = heapOf(*capture, traced.get());
    return found && found->isRead() ? found : nullptr;
}

ScenePtr buildScene(std::vector<Scene::Side> sides, ScaleMode mode, const Scene* previous, bool holdScale) {
    Scene scene{std::move(sides)};
    std::vector<CapturePtr> captures;
    std::ranges::transform(scene.sides, std::back_inserter(captures), &Scene::Side::capture);
    if (captures.size() == 2) {
        scene.diff = std::make_shared<const Diff>(diffCaptures(captures[0], captures[1]));
        if (auto heaps =
                diffHeaps(*captures[0], scene.sides[0].traced.get(), *captures[1], scene.sides[1].traced.get())) {
            scene.heaps = std::make_shared<const HeapDiff>(std::move(*heaps));
        }
        scene.pages = diffPages(*scene.diff).map([](PageDiff&& pages) {
            return std::make_shared<const PageDiff>(std::move(pages));
        });
    }
    for (Scene::Side& side : scene.sides) {
        analyse(side, previous);
        if (scene.diff && scene.diff->comparison == Comparison::ByOwner) {
            scene.owners.add(*side.capture);
        }
        const PageDiff* const pages = scene.pages.value_or(nullptr).get();
        const Direction direction = scene.map.layers.empty() ? Direction::Out : Direction::In;
        scene.map.layers.push_back(
            std::make_shared<const MapLayer>(side.capture, side.summary.largestFreeBlock,
                                             scene.diff ? changedRanges(*scene.diff, *side.capture) : RangeSet(),
                                             pages ? rangesOf(*pages, direction) : RangeSet(),
                                             side.heap() ? std::optional(HeapIndex(side.heap())) : std::nullopt));
    }
    scene.map.scale = std::make_shared<const Scale>(mode, captures);
    if (holdScale && previous != nullptr && previous->map.scale->canStandInFor(*scene.map.scale)) {
        scene.map.scale = previous->map.scale;
    }
    scene.leadingOwners = leadingOwners(captures);
    return std::make_shared<const Scene>(std::move(scene));
}

} // namespace fragscope::gui

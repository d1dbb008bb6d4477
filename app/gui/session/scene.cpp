#include "app/gui/session/scene.h"

#include "engine/analysis/usage/areas.h"
#include "engine/analysis/usage/parts.h"
#include "render/palette.h"

namespace fragscope::gui {

namespace {

void analyse(Scene::Side& side, const Scene* previous) {
    for (const Scene::Side& known : previous ? std::span(previous->sides) : std::span<const Scene::Side>()) {
        if (known.capture == side.capture && known.trend == side.trend && known.traced == side.traced) {
            side.summary = known.summary;
            side.lead = known.lead;
            side.explanation = known.explanation;
            return;
        }
    }
    side.summary = summarize(*side.capture, side.heap().get());
    side.lead = leadOf(*side.capture, side.summary, side.heap().get());
    side.explanation = std::make_shared<const Explanation>(
        explain(*side.capture, side.summary, {side.trend.get(), side.traced.get()}));
}

View viewThatSuits(const Scene& scene) {
    const bool knowsRam = std::ranges::all_of(
        scene.sides, [](const Scene::Side& side) { return side.isArriving || knowsResidency(*side.capture); });
    return knowsRam && !scene.isShortOfAddresses() ? View::Memory : View::AddressSpace;
}

void compareSides(Scene& scene) {
    const Scene::Side& a = scene.sides[0];
    const Scene::Side& b = scene.sides[1];
    scene.diff = std::make_shared<const Diff>(diffCaptures(a.capture, b.capture));
    scene.change = leadOfChange(a.summary, b.summary, scene.diff->unshared);
    if (auto heaps = diffHeaps(*a.capture, a.traced.get(), *b.capture, b.traced.get())) {
        scene.heaps = std::make_shared<const HeapDiff>(std::move(*heaps));
    }
    scene.pages =
        diffPages(*scene.diff).map([](PageDiff&& pages) { return std::make_shared<const PageDiff>(std::move(pages)); });
    if (scene.diff->comparison == Comparison::ByOwner) {
        scene.owners.add(*a.capture);
        scene.owners.add(*b.capture);
    }
}

std::shared_ptr<const MapLayer> layerOf(const Scene& scene, std::size_t index, View view) {
    const Scene::Side& side = scene.sides[index];
    const HeapPtr heap = side.heap();
    const PageDiff* const pages = scene.pages.value_or(nullptr).get();
    // The Memory view finds the pages that came and went by itself.
    const Direction paged = index == 0 ? Direction::Out : Direction::In;
    return std::make_shared<const MapLayer>(
        side.capture, side.summary.largestFreeBlock,
        scene.diff ? changedRanges(*scene.diff, *side.capture) : RangeSet(),
        pages ? rangesOf(*pages, view == View::Memory ? Direction::Unshared : paged) : RangeSet(),
        heap ? std::optional(HeapIndex(heap)) : std::nullopt,
        view == View::Memory
            ? std::optional(PartIndex(partRunsOf(*side.capture, heap.get()), !knowsResidency(*side.capture)))
            : std::nullopt);
}

Scale memoryScaleOf(const Scene& scene) {
    std::vector<AreaSource> sources;
    std::vector<std::span<const PartRun>> runs;
    Address ceiling = 0;
    for (const Scene::Side& side : scene.sides) {
        runs.push_back(scene.map.layers[runs.size()]->parts()->runs());
        sources.push_back({side.capture.get(), side.heap().get(), runs.back()});
        ceiling = std::max(ceiling, side.capture->limits().ceiling);
    }
    return {runs, areasOf(sources), ceiling};
}

} // namespace

HeapPtr Scene::Side::heap() const {
    const HeapPtr found = heapOf(*capture, traced.get());
    return found && found->isRead() ? found : nullptr;
}

bool Scene::isShortOfAddresses() const {
    return std::ranges::any_of(
        sides, [](const Side& side) { return fragscope::isShortOfAddresses(*side.capture, *side.explanation); });
}

ScenePtr buildScene(SceneRequest request, const Scene* previous) {
    Scene scene{std::move(request.sides)};
    std::vector<CapturePtr> captures;
    for (Scene::Side& side : scene.sides) {
        analyse(side, previous);
        captures.push_back(side.capture);
    }
    if (captures.size() == 2) {
        compareSides(scene);
    }
    const View view = request.view ? *request.view : viewThatSuits(scene);
    for (std::size_t i = 0; i < captures.size(); ++i) {
        scene.map.layers.push_back(layerOf(scene, i, view));
    }
    scene.map.scale =
        std::make_shared<const Scale>(view == View::Memory ? memoryScaleOf(scene) : Scale(request.scale, captures));
    if (request.holdScale && previous != nullptr && previous->map.scale->canStandInFor(*scene.map.scale)) {
        scene.map.scale = previous->map.scale;
    }
    scene.leadingOwners = leadingOwners(captures);
    return std::make_shared<const Scene>(std::move(scene));
}

} // namespace fragscope::gui

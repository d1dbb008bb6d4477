#include "app/gui/state/session.h"

#include "engine/analysis/groups.h"
#include "engine/model/naming.h"

#include <QDateTime>

namespace fragscope::gui {
namespace {

bool haveOneProcess(const Scene& one, const Scene& other) {
    return std::ranges::any_of(one.sides, [&](const Scene::Side& side) {
        const Capture& last = *other.sides.back().capture;
        return side.capture.get() == &last || side.capture->process().isSameAs(last.process());
    });
}

} // namespace

QString Session::nameOf(const OpenCapture& open) const {
    if (!open.title.empty()) {
        return toDisplay(open.title);
    }
    const Process& process = open.capture->process();
    const bool hasTwin = std::ranges::any_of(captures_, [&](const OpenCapture& other) {
        return other.capture->process().name == process.name && other.capture->process().pid != process.pid;
    });
    const QString name = toDisplay(withPid(process.name, hasTwin ? process.pid : std::nullopt));
    const auto time = open.capture->info().time;
    const QString when = time ? QDateTime::fromMSecsSinceEpoch(*time).toString("HH:mm:ss") : QString();
    return QString("%1 %2").arg(name, open.live ? tr("live") : when).trimmed();
}

const OpenCapture* Session::find(CaptureId id) const {
    const auto found = std::ranges::find(captures_, id, &OpenCapture::id);
    return found == captures_.end() ? nullptr : &*found;
}

template <typename Change>
void Session::change(CaptureId id, const Change& apply) {
    if (const auto found = std::ranges::find(captures_, id, &OpenCapture::id); found != captures_.end()) {
        apply(*found);
        Q_EMIT capturesChanged();
    }
}

CaptureId Session::add(OpenCapture capture, CaptureId before) {
    const CaptureId id = capture.id = ++lastId_;
    // The live one stays last, since it will be the newest.
    const auto comesAfter = [before](const OpenCapture& open) { return open.live || open.id == before; };
    captures_.insert(std::ranges::find_if(captures_, comesAfter), std::move(capture));
    Q_EMIT capturesChanged();
    return id;
}

void Session::refresh(CaptureId id, CapturePtr capture) {
    change(id, [&](OpenCapture& open) {
        open.capture = std::move(capture);
        open.unsaved = true;
    });
    rebuildIfShown(id);
}

CaptureId Session::replace(CaptureId id, OpenCapture capture) {
    capture.id = id;
    change(id, [&](OpenCapture& open) {
        // Until a new one is worked out, or its card would flicker at every step.
        capture.trend = open.trend;
        open = std::move(capture);
    });
    rebuildIfShown(id);
    return id;
}

void Session::setTrend(CaptureId id, std::optional<Finding> trend) {
    if (const OpenCapture* const known = find(id); known != nullptr && (trend || known->trend)) {
        change(id, [&](OpenCapture& open) {
            open.trend = trend ? std::make_shared<const Finding>(std::move(*trend)) : nullptr;
        });
        rebuildIfShown(id);
    }
}

void Session::rebuildIfShown(CaptureId id) {
    if (std::ranges::count(shown_, id) > 0) {
        rebuildScene(scene_ && std::ranges::equal(scene_->sides, shown_, {}, &Scene::Side::id));
    }
}

void Session::rename(CaptureId id, std::string title) {
    change(id, [&](OpenCapture& open) {
        open.unsaved = open.unsaved || open.title != title;
        open.title = std::move(title);
    });
}

void Session::endLive(CaptureId id) {
    change(id, [](OpenCapture& open) { open.live = false; });
}

void Session::markSaved(std::span<const OpenCapture> written) {
    for (const OpenCapture& saved : written) {
        change(saved.id,
               [&](OpenCapture& open) { open.unsaved = open.capture != saved.capture || open.title != saved.title; });
    }
}

void Session::remove(CaptureId id) {
    std::erase_if(captures_, [id](const OpenCapture& open) { return open.id == id; });
    std::vector<CaptureId> left = shown_;
    std::erase(left, id);
    if (left.empty() && !captures_.empty()) {
        left = {captures_.back().id};
    }
    if (left == shown_) {
        Q_EMIT capturesChanged();
    }
    show(std::move(left));
}

void Session::show(std::vector<CaptureId> ids) {
    std::erase_if(ids, [this](CaptureId id) { return !find(id); });
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    if (ids == shown_) {
        return;
    }
    shown_ = std::move(ids);
    rebuildScene(false);
    Q_EMIT capturesChanged();
}

void Session::bringForward(CaptureId id) {
    shown_.size() == 2 ? show({shown_.front(), id}) : show({id});
}

void Session::compareWith(CaptureId id) {
    const OpenCapture* const added = find(id);
    const OpenCapture* current = shown_.empty() ? nullptr : find(shown_.back() == id ? shown_.front() : shown_.back());
    if (current == added && captures_.size() > 1) {
        current = &captures_[captures_.size() - (captures_.back().id == id ? 2 : 1)];
    }
    if (!added || !current) {
        show({id});
        return;
    }
    const auto order = [](const OpenCapture* open) {
        return std::tuple(open->live, open->capture->info().time, open->id);
    };
    order(added) < order(current) ? show({id, current->id}) : show({current->id, id});
}

void Session::place(CaptureId id, Placement placement) {
    switch (placement) {
    case Placement::Alone: show({id}); break;
    case Placement::Forward: bringForward(id); break;
    case Placement::Beside: compareWith(id); break;
    }
}

void Session::swapSides() {
    show({shown_.rbegin(), shown_.rend()});
}

void Session::rebuildScene(bool holdScale) {
    if (shown_.empty()) {
        sceneJob_.cancel();
        setScene(nullptr);
        return;
    }
    std::vector<Scene::Side> sides;
    std::ranges::transform(shown_, std::back_inserter(sides), [this](CaptureId id) {
        return Scene::Side{id, find(id)->capture, find(id)->trend, find(id)->traced};
    });
    sceneJob_.start([sides, mode = scaleMode(), previous = scene_,
                     holdScale](Progress&) { return buildScene(sides, mode, previous.get(), holdScale); },
                    [this](ScenePtr scene) { setScene(std::move(scene)); });
}

void Session::setScene(ScenePtr scene) {
    const ScenePtr previous = std::exchange(scene_, std::move(scene));
    const bool related = previous && scene_ && haveOneProcess(*previous, *scene_);
    viewport_ = related ? viewport_.carriedOver(*previous->map.scale, *scene_->map.scale) : Viewport();
    if (!related || previous->sides.size() != scene_->sides.size()) {
        activeSide_ = scene_ ? scene_->sides.size() - 1 : 0;
        hover_.reset();
    }
    if (!related) {
        ownerStep_.reset();
        selection_ = std::make_shared<const RangeSet>();
    }
    Q_EMIT sceneChanged();
    Q_EMIT hoverChanged();
    if (!related) {
        Q_EMIT selectionChanged(nullptr);
    }
}

void Session::setActiveSide(std::size_t side) {
    if (scene_ && side < scene_->sides.size() && std::exchange(activeSide_, side) != side) {
        Q_EMIT activeSideChanged();
    }
}

bool Session::showsWideSpace() const {
    return std::ranges::any_of(shown_,
                               [this](CaptureId id) { return find(id)->capture->limits().ceiling > 4 * gibibyte; });
}

ScaleMode Session::scaleMode() const {
    return scaleModes_[showsWideSpace() ? 1 : 0];
}

void Session::setScaleMode(ScaleMode mode) {
    if (std::exchange(scaleModes_[showsWideSpace() ? 1 : 0], mode) != mode) {
        rebuildScene(false);
    }
}

void Session::setViewport(Viewport viewport) {
    if (std::exchange(viewport_, viewport) != viewport) {
        Q_EMIT viewportChanged();
    }
}

void Session::zoomTo(Range range) {
    if (scene_ && !range.empty()) {
        setViewport(Viewport::around(*scene_->map.scale, range));
    }
}

void Session::select(RangeSet ranges, const QObject* origin) {
    selection_ = std::make_shared<const RangeSet>(std::move(ranges));
    Q_EMIT selectionChanged(origin);
}

void Session::selectAndReveal(RangeSet ranges, const QObject* origin) {
    if (scene_ && !ranges.empty()) {
        setViewport(viewport_.revealing(*scene_->map.scale, ranges.hull()));
    }
    select(std::move(ranges), origin);
}

void Session::stepThroughChanges(bool forwards) {
    if (scene_ && scene_->diff) {
        scene_->diff->comparison == Comparison::ByAddress ? stepThroughRanges(forwards) : stepThroughOwners(forwards);
    }
}

void Session::stepThroughRanges(bool forwards) {
    const std::vector<RangeChange>& changes = scene_->diff->changes;
    if (changes.empty()) {
        return;
    }
    const Address current = selection_->hull().start;
    const auto startOf = [](const RangeChange& change) { return change.range.start; };
    const auto next =
        forwards ? std::ranges::upper_bound(changes, current, {}, startOf) - changes.begin()
                 : std::ranges::lower_bound(changes, current, {}, startOf) - changes.begin() + std::ssize(changes) - 1;
    selectAndReveal(RangeSet({changes[static_cast<std::size_t>(next) % changes.size()].range}));
}

void Session::stepThroughOwners(bool forwards) {
    const std::vector<OwnerChange>& owners = scene_->diff->owners;
    if (owners.empty()) {
        return;
    }
    const std::size_t current = ownerStep_.value_or(forwards ? owners.size() - 1 : 0);
    const std::size_t next = (current + (forwards ? 1 : owners.size() - 1)) % owners.size();
    ownerStep_ = next;
    OwnerIndex index;
    for (const Scene::Side& side : scene_->sides) {
        index.add(*side.capture);
    }
    selectAndReveal(RangeSet(index.rangesOf(owners[next].owner)));
}

void Session::setPreview(RangeSet blocks) {
    if (blocks != preview_) {
        preview_ = std::move(blocks);
        Q_EMIT previewChanged();
    }
}

void Session::setHover(std::optional<MapHit> hover) {
    if (hover) {
        setActiveSide(hover->pane);
    }
    hover_ = hover;
    Q_EMIT hoverChanged();
}

} // namespace fragscope::gui

#include "app/gui/state/session.h"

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

QString OpenCapture::name() const {
    if (!title.empty()) {
        return toDisplay(title);
    }
    const auto time = capture->info().time;
    const QString when = time ? QDateTime::fromMSecsSinceEpoch(*time).toString("HH:mm:ss") : QString();
    return QString("%1 %2").arg(toDisplay(capture->process().name), live ? Session::tr("live") : when).trimmed();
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

CaptureId Session::add(OpenCapture capture) {
    const CaptureId id = capture.id = ++lastId_;
    captures_.push_back(std::move(capture));
    Q_EMIT capturesChanged();
    return id;
}

void Session::refresh(CaptureId id, CapturePtr capture) {
    change(id, [&](OpenCapture& open) {
        open.capture = std::move(capture);
        open.unsaved = true;
    });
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
    const OpenCapture* const current =
        shown_.empty() ? nullptr : find(shown_.back() == id ? shown_.front() : shown_.back());
    if (!added || !current) {
        show({id});
        return;
    }
    const auto order = [](const OpenCapture* open) {
        return std::tuple(open->live, open->capture->info().time, open->id);
    };
    order(added) < order(current) ? show({id, current->id}) : show({current->id, id});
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
    std::ranges::transform(shown_, std::back_inserter(sides),
                           [this](CaptureId id) { return Scene::Side{id, find(id)->capture}; });
    sceneJob_.start([sides, mode = scaleMode(), held = holdScale ? scene_->map.scale : nullptr](
                        Progress&) { return buildScene(sides, mode, held); },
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
    if (!scene_ || !scene_->diff) {
        return;
    }
    std::vector<Range> changes;
    std::ranges::transform(scene_->diff->changes, std::back_inserter(changes), &RangeChange::range);
    if (scene_->diff->comparison == Comparison::ByOwner) {
        std::ranges::copy(scene_->map.layers[activeSide_]->changed().ranges(), std::back_inserter(changes));
    }
    if (changes.empty()) {
        return;
    }
    const Address current = selection_->hull().start;
    if (forwards) {
        const auto next = std::ranges::upper_bound(changes, current, {}, &Range::start);
        selectAndReveal(RangeSet({next == changes.end() ? changes.front() : *next}));
    } else {
        const auto next = std::ranges::lower_bound(changes, current, {}, &Range::start);
        selectAndReveal(RangeSet({next == changes.begin() ? changes.back() : *std::prev(next)}));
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

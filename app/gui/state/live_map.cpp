#include "app/gui/state/live_map.h"

#include "app/gui/state/timeline.h"

namespace fragscope::gui {

LiveMap::LiveMap(Session& session, Targets& targets, Timeline& timeline, QObject* parent)
    : QObject(parent), session_(session), targets_(targets), timeline_(timeline) {
    connect(&timer_, &QTimer::timeout, this, &LiveMap::refresh);
    connect(&timeline_, &Timeline::fileTaken, this, &LiveMap::stop);
    connect(&session_, &Session::capturesChanged, this, [this] {
        if (id_ && !session_.find(*id_)) {
            stop();
        }
    });
}

void LiveMap::start(Placement placement) {
    if (!id_ && targets_.current()) {
        id_ = session_.add({.capture = session_.find(session_.shown().back())->capture, .live = true});
        timer_.start();
        refresh();
    }
    if (id_) {
        session_.place(*id_, placement);
    }
    Q_EMIT stateChanged();
}

void LiveMap::stop() {
    timer_.stop();
    job_.cancel();
    if (const auto id = std::exchange(id_, std::nullopt)) {
        session_.endLive(*id);
    }
    Q_EMIT stateChanged();
}

void LiveMap::refresh() {
    // A slow target skips ticks, and does not pile them up.
    if (!id_ || job_.isRunning() || session_.isBuildingScene()) {
        return;
    }
    const Process process = session_.find(*id_)->capture->process();
    using Entered = std::pair<CapturePtr, CaptureEntry>;
    const auto work = [scan = targets_.rescan(process)](Progress& progress) {
        return scan(progress).map([](const CapturePtr& capture) { return Entered(capture, entryFor({capture}, 0)); });
    };
    job_.start(work, [this, id = *id_, process](const Result<Entered>& capture) {
        if (capture) {
            session_.refresh(id, capture->first);
            timeline_.addLive(id, capture->first, capture->second);
        } else {
            stop();
            targets_.report(process, capture.error());
        }
    });
}

} // namespace fragscope::gui

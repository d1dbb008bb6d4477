#include "app/gui/state/timeline.h"

#include "engine/analysis/growth.h"

namespace fragscope::gui {
namespace {

constexpr int followMilliseconds = 1000;
constexpr int playMilliseconds = 100;
/// However long the recording, playing it takes at most this many steps.
constexpr std::size_t mostPlaySteps = 300;
/// Live keeps up to this many captures, and fewer if they have more than this many regions and runs of pages in all.
constexpr std::size_t mostLivePoints = 512;
constexpr std::size_t mostLiveItems = 1'500'000;

} // namespace

Timeline::Timeline(Session& session, Notices& notices, QObject* parent)
    : QObject(parent), session_(session), notices_(notices) {
    playTimer_.setInterval(playMilliseconds);
    trendTimer_.setSingleShot(true);
    connect(&playTimer_, &QTimer::timeout, this, &Timeline::playOn);
    connect(&followTimer_, &QTimer::timeout, this, &Timeline::catchUp);
    connect(&trendTimer_, &QTimer::timeout, this, &Timeline::findTrend);
    connect(&session_, &Session::captureRequested, this, [this](std::size_t number) {
        if (const Track* const shown = track()) {
            seek(std::ranges::lower_bound(shown->points, number, {}, &CaptureEntry::number) - shown->points.begin());
        }
    });
    connect(&session_, &Session::capturesChanged, this, [this] {
        if (track_ && !session_.find(live_) && !session_.find(cursor_) && !session_.find(anchor_)) {
            reset();
        }
        Q_EMIT changed();
    });
}

void Timeline::reset() {
    for (Job* const job : {&trackJob_, &loadJob_, &trendJob_}) {
        job->cancel();
    }
    for (QTimer* const timer : {&playTimer_, &followTimer_, &trendTimer_}) {
        timer->stop();
    }
    track_.reset();
    recording_.reset();
    liveHistory_ = {};
    wanted_.reset();
    live_ = cursor_ = anchor_ = 0;
}

void Timeline::follow(RecordingPtr recording, std::vector<CaptureEntry> entries, const CaptureEntry& entry,
                      CaptureId shown) {
    Q_EMIT fileTaken();
    reset();
    recording_ = std::move(recording);
    cursor_ = shown;
    const auto all = std::make_shared<std::vector<CaptureEntry>>(std::move(entries));
    trackJob_.start([all, process = entry.process](Progress&) { return trackOf(std::move(*all), process); },
                    [this](TrackPtr track) {
                        setTrack(std::move(track));
                        followTimer_.start(followMilliseconds);
                        findTrend();
                    });
}

void Timeline::addLive(CaptureId live, const CapturePtr& capture, const CaptureEntry& entry) {
    if (live != live_) {
        reset();
        live_ = live;
    }
    const std::size_t items = capture->regions().size() + (capture->pages() ? capture->pages()->runs().size() : 0);
    liveHistory_.add({entry, capture}, std::min(mostLivePoints, mostLiveItems / items));
    Track track{.processes = {entry.process}};
    for (const auto& [point, held] : liveHistory_.items()) {
        track.points.push_back(point);
        track.held.push_back(held);
    }
    track.chart = chartOf(track.points);
    setTrack(std::make_shared<const Track>(std::move(track)));
}

void Timeline::setTrack(TrackPtr track) {
    constexpr int trendMilliseconds = 3000;
    if (track_ && !trendTimer_.isActive()) {
        trendTimer_.start(trendMilliseconds);
    }
    track_ = std::move(track);
    Q_EMIT changed();
}

const Track* Timeline::track() const {
    const auto isOurs = [this](CaptureId id) { return id == live_ || id == cursor_ || id == anchor_; };
    return track_ && std::ranges::any_of(session_.shown(), isOurs) ? track_.get() : nullptr;
}

std::optional<std::size_t> Timeline::pointOf(CaptureId id) const {
    const OpenCapture* const open = session_.find(id);
    if (!track_ || !open || track_->points.empty() ||
        (id != cursor_ && id != anchor_ && !isOf(track_->points.front(), open->capture->process()))) {
        return std::nullopt;
    }
    // Two points can have one time, so the very one that was loaded is remembered.
    const auto& points = track_->points;
    const auto found = open->number != 0 && recording_
                           ? std::ranges::lower_bound(points, open->number, {}, &CaptureEntry::number)
                           : std::ranges::lower_bound(points, open->capture->info().time, {}, &CaptureEntry::time);
    return std::min(static_cast<std::size_t>(found - points.begin()), points.size() - 1);
}

std::optional<std::size_t> Timeline::currentPoint() const {
    return track() ? pointOf(session_.shown().back()) : std::nullopt;
}

void Timeline::pickProcess(std::size_t process) {
    if (recording_ && track_ && process < track_->processes.size()) {
        trackJob_.start(
            [track = track_, process](Progress&) { return trackOf(entriesOf(*track), track->processes[process]); },
            [this](TrackPtr track) {
                session_.show({session_.find(cursor_) ? cursor_ : anchor_});
                setTrack(std::move(track));
                seek(track_->points.size() - 1);
            });
    }
}

void Timeline::seek(std::size_t point, bool other) {
    wanted_ = {point, other};
    loadWanted();
}

void Timeline::loadWanted() {
    if (!track_ || !wanted_ || loadJob_.isRunning()) {
        return;
    }
    const Seek where{std::min(wanted_->point, track_->points.size() - 1), wanted_->other};
    wanted_.reset();
    loadJob_.start(
        [track = track_, recording = recording_, where](Progress& progress) {
            return loadWhole(*track, recording, track->points[where.point], progress);
        },
        [this, where](const Result<OpenCapture>& capture) {
            if (capture) {
                show(where, *capture);
            } else {
                setPlaying(false);
                notices_.post(Topic::Opening, capture.error());
            }
            loadWanted();
        });
}

void Timeline::show(Seek where, const OpenCapture& open) {
    constexpr int settlingMilliseconds = 300;
    const std::vector<CaptureId> shown = session_.shown();
    // Scrubbing moves B, also after the sides were swapped.
    if (shown == std::vector{cursor_, anchor_}) {
        std::swap(cursor_, anchor_);
    }
    const bool isBackAtLive =
        !where.other && where.point + 1 >= track_->points.size() && session_.find(live_) != nullptr;
    CaptureId& moved = where.other ? anchor_ : cursor_;
    // One that the user has named stays in the list.
    const bool givesWay = session_.find(moved) != nullptr && !session_.find(moved)->unsaved;
    if (!isBackAtLive) {
        moved = givesWay ? session_.replace(moved, open)
                         : session_.add(open, where.other && !shown.empty() ? shown.back() : 0);
    }
    if (where.other) {
        session_.show({anchor_, shown.empty() || shown.back() == anchor_ ? cursor_ : shown.back()});
    } else {
        const CaptureId front = isBackAtLive ? live_ : cursor_;
        session_.show({shown.size() == 2 ? shown.front() : front, front});
    }
    if (isBackAtLive && givesWay) {
        session_.remove(std::exchange(cursor_, 0));
    }
    if (!where.other && !trendTimer_.isActive()) {
        trendTimer_.start(settlingMilliseconds);
    }
    Q_EMIT changed();
}

void Timeline::setPlaying(bool playing) {
    if (playing && track() != nullptr && currentPoint() == track_->points.size() - 1) {
        seek(0);
    }
    playing ? playTimer_.start() : playTimer_.stop();
    Q_EMIT changed();
}

void Timeline::playOn() {
    if (loadJob_.isRunning() || session_.isBuildingScene()) {
        return;
    }
    const auto point = currentPoint();
    if (!point || *point + 1 >= track_->points.size()) {
        setPlaying(false);
        return;
    }
    seek(*point + 1 + track_->points.size() / mostPlaySteps);
}

void Timeline::catchUp() {
    if (trackJob_.isRunning()) {
        return;
    }
    using Update = std::pair<TrackPtr, bool>;
    const auto work = [track = track_, recording = recording_](Progress&) {
        return withNewEntries(*track, *recording).map([&](const TrackPtr& longer) {
            return Update(longer, recording->isFinished());
        });
    };
    trackJob_.start(work, [this](const Result<Update>& update) {
        if (!update || update->second) {
            followTimer_.stop();
        }
        if (!update) {
            notices_.post(Topic::Opening, update.error());
            return;
        }
        if (update->first || update->second) {
            // It is plainly being written, or has been closed, so the doubt about its end is gone.
            notices_.clear(Topic::Unfinished);
        }
        if (update->first) {
            const bool wasAtEnd = currentPoint() == track_->points.size() - 1 && session_.shown().back() == cursor_;
            setTrack(update->first);
            if (wasAtEnd) {
                seek(track_->points.size() - 1);
            }
        }
        // The last names come as a trace is closed.
        if (const auto point = currentPoint(); point && update->second && showsOpenTrace() && !loadJob_.isRunning()) {
            seek(*point);
        }
    });
}

bool Timeline::showsOpenTrace() const {
    const TracedMomentPtr& traced = session_.find(session_.shown().back())->traced;
    return traced && !traced->trace->info.exitStatus;
}

void Timeline::findTrend() {
    const auto point = currentPoint();
    if (!point || trendJob_.isRunning()) {
        return;
    }
    const auto work = [track = track_, recording = recording_, count = *point + 1](Progress& progress) {
        return findGrowth(std::span(track->points).first(count),
                          [&](const CaptureEntry& entry) { return loadPoint(*track, recording, entry, progress); });
    };
    trendJob_.start(work, [this, id = session_.shown().back()](const Result<std::optional<Finding>>& growth) {
        session_.setTrend(id, growth.value_or(std::nullopt));
    });
}

} // namespace fragscope::gui

#include "app/gui/timeline/timeline.h"

#include <ranges>

namespace fragscope::gui {
namespace {

constexpr int playMilliseconds = 100;
/// However long the recording, playing it takes at most this many steps.
constexpr std::size_t mostPlaySteps = 300;

bool givesWay(const OpenCapture* open) {
    return open != nullptr && !open->pinned && !open->live;
}

} // namespace

Timeline::Timeline(ViewState& viewState, Notices& notices, QObject* parent)
    : QObject(parent), viewState_(viewState), document_(viewState.document()), notices_(notices) {
    playTimer_.setInterval(playMilliseconds);
    connect(&playTimer_, &QTimer::timeout, this, &Timeline::playOn);
    connect(&viewState, &ViewState::captureRequested, this, &Timeline::seekToNumber);
    connect(&document_, &Document::historiesChanged, this, &Timeline::updateTrack);
    connect(&document_, &Document::capturesChanged, this, [this] {
        updateTrack();
        Q_EMIT changed();
    });
}

std::optional<Process> Timeline::processOnScreen() const {
    for (const CaptureId id : document_.shown() | std::views::reverse) {
        if (const Process& process = document_.find(id)->capture->process(); !document_.historiesOf(process).empty()) {
            return process;
        }
    }
    return std::nullopt;
}

void Timeline::updateTrack() {
    const auto process = processOnScreen();
    const std::vector<History> histories = process ? document_.historiesOf(*process) : std::vector<History>();
    decltype(trackSource_) source(process, {});
    for (const History& history : histories) {
        source.second.push_back({history.id, history.extent.captureCount - 1});
    }
    // Let a running job finish. If it were restarted, no job would ever finish at a short Live interval.
    if (trackJob_.isRunning() || std::exchange(trackSource_, source) == source) {
        return;
    }
    if (!process) {
        setTrack(nullptr);
        return;
    }
    trackJob_.start([histories, process = *process](Progress&) { return trackOf(histories, process); },
                    [this](const Result<TrackPtr>& track) {
                        setTrack(track.value_or(nullptr));
                        if (!track) {
                            notices_.post(Topic::Opening, track.error());
                        }
                        updateTrack();
                    });
}

void Timeline::setTrack(TrackPtr track) {
    const std::array wasAtEnd{isAtEnd(false), isAtEnd(true)};
    track_ = std::move(track);
    // A capture at the end of a growing file moves to the new end. Live moves its own capture.
    if (const bool other = !wasAtEnd[0]; wasAtEnd[other ? 1 : 0] && this->track() != nullptr &&
                                         std::ranges::none_of(document_.captures(), [this](const OpenCapture& open) {
                                             return open.live && track_->isOf(open);
                                         })) {
        const OpenCapture* const open = document_.find(other ? roles().other : roles().main);
        if (givesWay(open) && track_->isOf(*open) && open->moment != track_->points.back()) {
            seekToEnd(other);
        }
    }
    Q_EMIT changed();
}

bool Timeline::isAtEnd(bool other) const {
    if (wanted_) {
        return wanted_->other == other && wanted_->isAtEnd;
    }
    const OpenCapture* const open = document_.find(other ? roles().other : roles().main);
    return track_ && open != nullptr && open->moment == track_->points.back();
}

const Track* Timeline::track() const {
    const auto isOnIt = [this](CaptureId id) { return track_->isOf(*document_.find(id)); };
    return track_ && std::ranges::any_of(document_.shown(), isOnIt) ? track_.get() : nullptr;
}

std::optional<std::size_t> Timeline::pointOf(CaptureId id) const {
    const OpenCapture* const open = document_.find(id);
    return track_ && open != nullptr && track_->isOf(*open) ? std::optional(track_->pointOf(*open)) : std::nullopt;
}

Timeline::Roles Timeline::roles() const {
    const std::vector<CaptureId>& shown = document_.shown();
    if (shown.size() < 2) {
        return {shown.empty() ? 0 : shown.front()};
    }
    if (shown == shownWithRoles_) {
        return roles_;
    }
    return track_ && !track_->isOf(*document_.find(shown[1])) ? Roles{shown[0], shown[1]} : Roles{shown[1], shown[0]};
}

void Timeline::pickProcess(std::size_t process) {
    if (!track() || process >= track_->processes.size()) {
        return;
    }
    const Process picked = track_->processes[process];
    trackJob_.start(
        [histories = document_.historiesOf(picked), picked](Progress&) { return trackOf(histories, picked); },
        [this](const Result<TrackPtr>& track) {
            if (track && !(*track)->points.empty()) {
                document_.show({roles().main});
                wanted_ = {(*track)->points.back(), false, true};
                loadWanted();
            }
        });
}

void Timeline::seek(std::size_t point, bool other) {
    if (track()) {
        const std::size_t last = track_->points.size() - 1;
        wanted_ = {track_->points[std::min(point, last)], other, point >= last};
        loadWanted();
    }
}

void Timeline::seekToEnd(bool other) {
    seek(std::numeric_limits<std::size_t>::max(), other);
}

void Timeline::seekToNumber(std::size_t number) {
    const CaptureId beside = viewState_.activeId();
    const OpenCapture* const open = document_.find(beside);
    if (const History* const history =
            open != nullptr && open->moment ? document_.findHistory(open->moment->history) : nullptr) {
        wanted_ = {history->momentOf(number), beside == roles().other};
        loadWanted();
    }
}

void Timeline::loadWanted() {
    if (!wanted_ || loadJob_.isRunning()) {
        return;
    }
    const Seek where = *wanted_;
    const History* const history = document_.findHistory(where.moment.history);
    if (!history) {
        wanted_.reset();
        return;
    }
    loadJob_.start(
        [history = *history, where](Progress& progress) { return loadMoment(history, where.moment.offset, progress); },
        [this, where, shown = document_.shown()](const Result<OpenCapture>& loaded) {
            // The user may have turned to another capture meanwhile.
            const bool isStillWanted =
                shown == document_.shown() && document_.findHistory(where.moment.history) != nullptr;
            if (!isStillWanted || (wanted_ && wanted_->moment == where.moment && wanted_->other == where.other)) {
                wanted_.reset();
            }
            if (!loaded) {
                setPlaying(false);
                notices_.post(Topic::Opening, loaded.error());
            } else if (isStillWanted) {
                show(where, *loaded);
            }
            loadWanted();
        });
}

CaptureId Timeline::listedAt(const Seek& where, CaptureId kept) const {
    const auto found = std::ranges::find_if(document_.captures(), [&](const OpenCapture& open) {
        return open.id != kept &&
               (open.live ? where.isAtEnd && track_ && track_->isOf(open) : open.pinned && open.moment == where.moment);
    });
    return found == document_.captures().end() ? 0 : found->id;
}

CaptureId Timeline::list(const OpenCapture& loaded, CaptureId moving, CaptureId kept) {
    const auto isSpare = [&](const OpenCapture& open) {
        return open.id != kept && givesWay(&open) && isOneProcess(open.capture->process(), loaded.capture->process());
    };
    const auto spare = std::ranges::find_if(document_.captures(), isSpare);
    const OpenCapture* const mover = document_.find(moving);
    // Do not replace the moving capture if it may be the only one that keeps another history open.
    const bool moves = givesWay(mover) && (isSpare(*mover) || mover->moment.value_or(Moment()).history ==
                                                                  loaded.moment.value_or(Moment()).history);
    if (moves || spare != document_.captures().end()) {
        const CaptureId id = moves ? moving : spare->id;
        document_.replace(id, loaded);
        return id;
    }
    const OpenCapture* const neighbour = document_.find(kept);
    const bool isEarlier = neighbour != nullptr && loaded.capture->info().time < neighbour->capture->info().time;
    return document_.add(loaded, isEarlier ? kept : 0);
}

void Timeline::show(const Seek& where, const OpenCapture& loaded) {
    const Roles before = roles();
    const CaptureId moving = where.other ? before.other : before.main;
    const CaptureId kept = where.other ? before.main : before.other;
    const CaptureId listed = listedAt(where, kept);
    const CaptureId moved = listed != 0 ? listed : list(loaded, moving, kept);
    document_.showBeside(kept, moved);
    if (const OpenCapture* const left = document_.find(moving);
        listed != 0 && givesWay(left) && track_ && track_->isOf(*left)) {
        document_.remove(moving);
    }
    roles_ = where.other ? Roles{kept, moved} : Roles{moved, kept};
    shownWithRoles_ = document_.shown();
    Q_EMIT changed();
}

void Timeline::setPlaying(bool playing) {
    if (playing && track() != nullptr) {
        // Reset the roles, so that playback moves side B.
        shownWithRoles_.clear();
        if (pointOf(roles().main) == track_->points.size() - 1) {
            seek(0);
        }
    }
    playing ? playTimer_.start() : playTimer_.stop();
    Q_EMIT changed();
}

void Timeline::playOn() {
    if (wanted_ || viewState_.isBuildingScene()) {
        return;
    }
    const auto point = track() ? pointOf(roles().main) : std::nullopt;
    if (!point || *point + 1 >= track_->points.size()) {
        setPlaying(false);
        return;
    }
    seek(*point + 1 + track_->points.size() / mostPlaySteps);
}

} // namespace fragscope::gui

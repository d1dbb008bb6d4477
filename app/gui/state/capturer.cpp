#include "app/gui/state/capturer.h"

#include "app/system/system.h"
#include "engine/source/live_source.h"

#include <fmt/core.h>

namespace fragscope::gui {
namespace {

/// Work for a Job: another capture of a process that was seen before.
auto rescan(const Process& process) {
    return [process](Progress& progress) -> Result<CapturePtr> {
        auto capture = captureProcess({process.pid.value_or(0), Detail::Pages, process.startTime}, progress);
        if (capture && !(*capture)->process().isSameAs(process)) {
            return fail(Cause::TargetGone, {});
        }
        return capture;
    };
}

} // namespace

Capturer::Capturer(Session& session, Notices& notices, QObject* parent)
    : QObject(parent), session_(session), notices_(notices) {
    connect(&liveTimer_, &QTimer::timeout, this, &Capturer::refreshLive);
    // Queued, so that the finished request's result is in the session before the next one looks at it.
    connect(&job_, &Job::runningChanged, this, &Capturer::startNext, Qt::QueuedConnection);
    connect(&session_, &Session::capturesChanged, this, [this] {
        if (liveId_ && !session_.find(*liveId_)) {
            stopLive();
        }
    });
}

void Capturer::enqueue(std::function<void()> request) {
    waiting_.push_back(std::move(request));
    startNext();
}

void Capturer::startNext() {
    while (!job_.isRunning() && !waiting_.empty()) {
        const auto request = std::move(waiting_.front());
        waiting_.pop_front();
        request();
    }
}

void Capturer::cancel() {
    waiting_.clear();
    job_.cancel();
}

void Capturer::open(const std::vector<std::string>& sources, Placement placement) {
    const auto work = [sources](Progress& progress) -> Result<std::vector<OpenedSource>> {
        // A single live process shows its layout at once, and its counters and pages follow.
        const SourceOptions options{.detail = sources.size() == 1 ? Detail::Layout : Detail::Pages, .wholeFile = true};
        std::vector<OpenedSource> all;
        for (const std::string& source : sources) {
            auto one = openSource(source, options, progress);
            if (!one) {
                return fail(one.error());
            }
            all.push_back(std::move(*one));
        }
        return all;
    };
    const auto done = [this, placement, last = sources.back()](const Result<std::vector<OpenedSource>>& result) {
        result ? finishOpening(*result, placement) : openingFailed(last, result.error());
    };
    enqueue([this, work, done] { job_.start(work, done); });
}

void Capturer::openingFailed(const std::string& source, const Error& error) {
    if (error.cause != Cause::Denied || !canStartElevated()) {
        notices_.post(Topic::Opening, error);
        return;
    }
    notices_.post(Topic::Opening, Notice{.text = toDisplay(error.text()),
                                         .actionText = tr("Restart as administrator"),
                                         .action = [this, source] { Q_EMIT elevationRequested(source); }});
}

void Capturer::finishOpening(const std::vector<OpenedSource>& sources, Placement placement) {
    std::vector<std::string> warnings;
    CaptureId last = 0;
    for (const OpenedSource& source : sources) {
        for (const TitledCapture& titled : source.captures) {
            last = session_.add({.capture = titled.capture, .title = titled.title, .unsaved = source.path.empty()});
        }
        &source == &sources.front() ? place(last, placement) : session_.show({session_.shown().back(), last});
        std::ranges::copy(source.warnings, std::back_inserter(warnings));
        if (!source.path.empty()) {
            Q_EMIT fileOpened(QString::fromStdString(source.path));
        }
    }
    notices_.postWarnings(Topic::Opening, warnings);
    notices_.clear(Topic::Target);
    Q_EMIT opened();
    if (sources.size() == 1 && sources.front().isLive()) {
        fetchCounters(last);
    }
}

void Capturer::fetchCounters(CaptureId id) {
    const Process process = session_.find(id)->capture->process();
    job_.start(rescan(process), [this, id, process](const Result<CapturePtr>& capture) {
        capture ? session_.refresh(id, *capture) : targetFailed(process, capture.error());
    });
}

void Capturer::openDisposable(Pid pid, std::string title, Placement placement) {
    const auto done = [this, title = std::move(title), placement](const Result<CapturePtr>& capture) {
        if (!capture) {
            notices_.post(Topic::Opening, capture.error());
            return;
        }
        place(session_.add({.capture = *capture, .title = title}), placement);
        Q_EMIT opened();
    };
    enqueue([this, pid, done] {
        job_.start([pid](Progress& progress) { return captureProcess({pid, Detail::Pages}, progress); }, done);
    });
}

std::optional<Process> Capturer::target() const {
    if (session_.shown().empty()) {
        return std::nullopt;
    }
    const Process& process = session_.find(session_.shown().back())->capture->process();
    const bool isGone = std::ranges::any_of(gone_, [&](const Process& gone) { return gone.isSameAs(process); });
    return process.pid && process.startTime && !isGone ? std::optional(process) : std::nullopt;
}

void Capturer::captureTarget(Placement placement) {
    const auto process = target();
    if (!process) {
        return;
    }
    const auto done = [this, process = *process, placement](const Result<CapturePtr>& capture) {
        if (!capture) {
            targetFailed(process, capture.error());
            return;
        }
        const CaptureId id = session_.add({.capture = *capture, .unsaved = true});
        // The live map stays in front, and the capture goes to the list.
        if (placement != Placement::Forward || session_.shown().empty() || session_.shown().back() != liveId_) {
            place(id, placement);
        }
        notices_.clear(Topic::Target);
    };
    enqueue([this, work = rescan(*process), done] { job_.start(work, done); });
}

void Capturer::place(CaptureId id, Placement placement) {
    switch (placement) {
    case Placement::Alone: session_.show({id}); break;
    case Placement::Forward: session_.bringForward(id); break;
    case Placement::Beside: session_.compareWith(id); break;
    }
}

void Capturer::startLive(Placement placement) {
    if (!liveId_ && hasTarget()) {
        liveId_ = session_.add({.capture = session_.find(session_.shown().back())->capture, .live = true});
        liveTimer_.start();
        refreshLive();
    }
    if (liveId_) {
        place(*liveId_, placement);
    }
    Q_EMIT stateChanged();
}

void Capturer::stopLive() {
    liveTimer_.stop();
    liveJob_.cancel();
    if (const auto id = std::exchange(liveId_, std::nullopt)) {
        session_.endLive(*id);
    }
    Q_EMIT stateChanged();
}

void Capturer::refreshLive() {
    // A slow target skips ticks, and does not pile them up.
    if (!liveId_ || liveJob_.isRunning() || session_.isBuildingScene()) {
        return;
    }
    const Process process = session_.find(*liveId_)->capture->process();
    liveJob_.start(rescan(process), [this, id = *liveId_, process](const Result<CapturePtr>& capture) {
        if (capture) {
            session_.refresh(id, *capture);
        } else {
            stopLive();
            targetFailed(process, capture.error());
        }
    });
}

void Capturer::targetFailed(const Process& process, const Error& error) {
    if (error.cause != Cause::TargetGone) {
        notices_.post(Topic::Target, error);
        return;
    }
    gone_.push_back(process);
    notices_.post(Topic::Target,
                  Error{error.cause, fmt::format("{} (pid {}) has exited.", process.name, process.pid.value_or(0)),
                        "Its last map stays here, and you can still save and compare it."});
    Q_EMIT stateChanged();
}

} // namespace fragscope::gui

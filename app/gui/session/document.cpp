#include "app/gui/session/document.h"

#include "app/gui/session/spool.h"
#include "engine/model/naming.h"
#include "render/view/display_text.h"

#include <QDateTime>
#include <QMap>

namespace fragscope::gui {
namespace {

template <typename Items>
auto* withId(Items& items, int id) {
    const auto found = std::ranges::find_if(items, [id](const auto& item) { return item.id == id; });
    return found == items.end() ? nullptr : &*found;
}

bool isEarlier(const OpenCapture& one, const OpenCapture& other) {
    const auto order = [](const OpenCapture& open) {
        return std::tuple(open.live, open.capture->info().time, open.moment.value_or(Moment()).offset, open.id);
    };
    return order(one) < order(other);
}

bool areOfOneProcess(const OpenCapture& one, const OpenCapture& other) {
    return isOneProcess(one.capture->process(), other.capture->process());
}

bool isHeld(const History& history, std::span<const OpenCapture> captures, CaptureId apartFrom = 0) {
    return std::ranges::any_of(captures, [&](const OpenCapture& open) {
        return open.id != apartFrom && history.holds(open.capture->process());
    });
}

} // namespace

bool Document::hasUnsavedWork() const {
    return std::ranges::any_of(captures(), &OpenCapture::unsaved) ||
           std::ranges::any_of(histories(), &History::isUnsaved);
}

void Document::markSaved(const DocumentState& written) {
    for (const OpenCapture& saved : written.captures) {
        if (OpenCapture* const open = withId(state_.captures, saved.id)) {
            open->unsaved = open->unsaved && (open->capture != saved.capture || open->title != saved.title);
            open->home = saved.home;
        }
    }
    for (const History& saved : written.histories) {
        if (History* const history = withId(state_.histories, saved.id)) {
            history->savedCount = history->savedCount ? std::optional(saved.extent.captureCount) : std::nullopt;
            history->home = saved.home;
        }
    }
    noteHistoriesChanged();
    Q_EMIT capturesChanged();
}

DocumentState Document::merge(DocumentState opened) {
    std::map<HistoryId, HistoryId> historyIds;
    for (History& history : opened.histories) {
        HistoryId& id = historyIds[history.id];
        id = history.id = addHistory(history);
    }
    std::map<CaptureId, CaptureId> captureIds;
    const std::vector<OpenCapture> before = captures();
    for (OpenCapture& open : opened.captures) {
        if (open.moment) {
            open.moment->history = historyIds.at(open.moment->history);
        }
        const auto twin = std::ranges::find_if(before, [&](const OpenCapture& other) {
            return open.moment && other.moment == open.moment && other.title == open.title && !other.live;
        });
        CaptureId& id = captureIds[open.id];
        id = open.id = twin != before.end() ? twin->id : add(open);
    }
    std::ranges::transform(opened.shown, opened.shown.begin(), [&](CaptureId id) { return captureIds.at(id); });
    return opened;
}

const OpenCapture* Document::find(CaptureId id) const {
    return withId(state_.captures, id);
}

QString Document::nameOf(const OpenCapture& open) const {
    // A trace's own titles are brief, because scripts look captures up by them.
    const QMap<std::string, QString> ofATrace{{"start", tr("Program's start")},
                                              {"exit", tr("Program's exit")},
                                              {"joined", tr("Start of the trace")},
                                              {"stopped", tr("End of the trace")}};
    if (open.traced && ofATrace.contains(open.title)) {
        return ofATrace[open.title];
    }
    if (!open.title.empty()) {
        return toDisplay(open.title);
    }
    const Process& process = open.capture->process();
    const bool hasTwin = std::ranges::any_of(captures(), [&](const OpenCapture& other) {
        return other.capture->process().name == process.name && other.capture->process().pid != process.pid;
    });
    const QString name = toDisplay(withPid(process.name, hasTwin ? process.pid : std::nullopt));
    const auto time = open.capture->info().time;
    const QString when = time ? QDateTime::fromMSecsSinceEpoch(*time).toString("HH:mm:ss") : QString();
    return QString("%1 %2").arg(name, open.live ? tr("live") : when).trimmed();
}

template <typename Change>
void Document::change(CaptureId id, const Change& apply) {
    if (OpenCapture* const open = withId(state_.captures, id)) {
        apply(*open);
        Q_EMIT capturesChanged();
    }
}

CaptureId Document::add(OpenCapture capture, CaptureId before) {
    const CaptureId id = capture.id = ++lastId_;
    // The live capture stays last, since it will be the newest.
    const auto comesAfter = [before](const OpenCapture& open) { return open.live || open.id == before; };
    state_.captures.insert(std::ranges::find_if(state_.captures, comesAfter), std::move(capture));
    Q_EMIT capturesChanged();
    return id;
}

void Document::refresh(CaptureId id, CapturePtr capture, std::optional<Moment> moment) {
    change(id, [&](OpenCapture& open) {
        open.capture = std::move(capture);
        open.isArriving = false;
        open.moment = moment;
        open.traced = nullptr;
        open.home = {};
        open.unsaved = !moment || !open.title.empty();
        open.pinned = open.unsaved;
    });
}

void Document::deepen(CaptureId id, CapturePtr capture) {
    change(id, [&](OpenCapture& open) { open.capture = std::move(capture); });
}

void Document::replace(CaptureId id, OpenCapture capture) {
    capture.id = id;
    change(id, [&](OpenCapture& open) { open = std::move(capture); });
}

void Document::retrace(Moment moment, const TracedMomentPtr& traced) {
    for (OpenCapture& open : state_.captures) {
        if (open.moment == moment) {
            open.capture = traced->capture;
            open.traced = traced;
        }
    }
    Q_EMIT capturesChanged();
}

void Document::rename(CaptureId id, std::string title) {
    change(id, [&](OpenCapture& open) {
        if (open.title != title) {
            open.title = std::move(title);
            open.unsaved = open.pinned = true;
        }
    });
}

void Document::setLive(CaptureId id, bool live) {
    change(id, [live](OpenCapture& open) {
        open.live = live;
        // A title such as "stopped" belongs to the moment that the capture is leaving.
        open.title = live && !open.pinned ? "" : open.title;
    });
}

void Document::remove(CaptureId id) {
    removeCapturesIf([id](const OpenCapture& open) { return open.id == id; });
}

template <typename Predicate>
void Document::removeCapturesIf(const Predicate& goes) {
    std::erase_if(state_.captures, goes);
    std::erase_if(state_.shown, [this](CaptureId id) { return !find(id); });
    if (shown().empty() && !captures().empty()) {
        state_.shown = {captures().back().id};
    }
    isSwapped_ = isSwapped_ && shown().size() == 2;
    removeHistoriesIf([this](const History& history) { return !isHeld(history, captures()); });
    Q_EMIT capturesChanged();
}

const History* Document::findHistory(HistoryId id) const {
    return withId(state_.histories, id);
}

std::vector<History> Document::historiesOf(const Process& process) const {
    std::vector<History> found;
    std::ranges::copy_if(histories(), std::back_inserter(found),
                         [&](const History& one) { return one.holds(process); });
    return found;
}

std::vector<History> Document::historiesHeldOnlyBy(CaptureId id) const {
    std::vector<History> found;
    std::ranges::copy_if(histories(), std::back_inserter(found),
                         [&](const History& one) { return !isHeld(one, captures(), id); });
    return found;
}

HistoryId Document::addHistory(History history) {
    const auto same =
        std::ranges::find_if(state_.histories, [&](const History& open) { return open.isSameRecordingAs(history); });
    const HistoryId id = history.id = same != state_.histories.end() ? same->id : ++lastId_;
    if (same == state_.histories.end()) {
        state_.histories.push_back(std::move(history));
    } else if (!same->spool && history.extent.captureCount > same->extent.captureCount) {
        *same = std::move(history);
    }
    noteHistoriesChanged();
    return id;
}

void Document::setExtent(HistoryId id, HistoryExtent extent) {
    if (History* const history = withId(state_.histories, id)) {
        if (extent.isFinished || extent.captureCount > history->extent.captureCount) {
            history->doubt.clear();
        }
        history->extent = std::move(extent);
        noteHistoriesChanged();
    }
}

void Document::closeHistory(HistoryId id) {
    removeCapturesIf([id](const OpenCapture& open) { return open.moment && open.moment->history == id; });
    removeHistoriesIf([id](const History& history) { return history.id == id; });
}

template <typename Predicate>
void Document::removeHistoriesIf(const Predicate& goes) {
    for (const History& history : histories()) {
        if (history.spool && goes(history)) {
            history.spool->setNeeded(false);
        }
    }
    if (std::erase_if(state_.histories, goes) > 0) {
        noteHistoriesChanged();
    }
}

void Document::noteHistoriesChanged() {
    for (const History& history : histories()) {
        if (history.spool) {
            history.spool->setNeeded(history.isUnsaved());
        }
    }
    Q_EMIT historiesChanged();
}

void Document::setShown(std::vector<CaptureId> ids) {
    if (std::exchange(state_.shown, std::move(ids)) != shown()) {
        Q_EMIT capturesChanged();
    }
}

void Document::show(std::vector<CaptureId> ids) {
    std::erase_if(ids, [this](CaptureId id) { return !find(id); });
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    isSwapped_ =
        ids.size() == 2 && areOfOneProcess(*find(ids[0]), *find(ids[1])) && isEarlier(*find(ids[1]), *find(ids[0]));
    setShown(std::move(ids));
}

void Document::showBeside(CaptureId kept, CaptureId added) {
    if (kept == added || !find(kept) || !find(added)) {
        show({added});
        return;
    }
    const bool keptGoesLeft = areOfOneProcess(*find(kept), *find(added))
                                  ? isEarlier(*find(kept), *find(added)) != isSwapped_
                                  : shown().empty() || shown().front() == kept;
    setShown(keptGoesLeft ? std::vector{kept, added} : std::vector{added, kept});
}

void Document::bringForward(CaptureId id) {
    showBeside(shown().size() == 2 ? shown().front() : 0, id);
}

void Document::compareWith(CaptureId id) {
    const OpenCapture* const added = find(id);
    const OpenCapture* current =
        shown().empty() ? nullptr : find(shown().back() == id ? shown().front() : shown().back());
    if (current == added && captures().size() > 1) {
        current = &captures()[captures().size() - (captures().back().id == id ? 2 : 1)];
    }
    if (!added || !current) {
        show({id});
        return;
    }
    isEarlier(*added, *current) ? show({id, current->id}) : show({current->id, id});
}

void Document::place(CaptureId id, Placement placement) {
    switch (placement) {
    case Placement::Alone: show({id}); break;
    case Placement::Forward: bringForward(id); break;
    case Placement::Beside: compareWith(id); break;
    }
}

void Document::swapSides() {
    show({shown().rbegin(), shown().rend()});
}

} // namespace fragscope::gui

#pragma once

#include "app/gui/session/history.h"

#include <QObject>

namespace fragscope::gui {

/// Where a new capture goes.
enum class Placement : std::uint8_t { Alone, Forward, Beside };

/// All that Save writes and Open gives back.
struct DocumentState {
    std::vector<OpenCapture> captures;
    std::vector<History> histories;
    /// None, one, or A and B.
    std::vector<CaptureId> shown;
};

/// What is open: the list of captures with their names, the histories behind the timeline, and which captures are
/// shown. A history stays open for as long as the list has a capture of one of its processes.
class Document : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    const DocumentState& state() const { return state_; }
    bool hasUnsavedWork() const;
    /// For what is still as it was in `written`, whose homes say where it went.
    void markSaved(const DocumentState& written);
    /// Adds what another file held. Returns the same with this document's ids. A recording that is open already is
    /// not added again.
    DocumentState merge(DocumentState opened);

    const std::vector<OpenCapture>& captures() const { return state_.captures; }
    const OpenCapture* find(CaptureId id) const;
    /// Its title, or else its process and time; with the pid if another open process has the same name.
    QString nameOf(const OpenCapture& open) const;
    /// Gives it its id. It goes at the end, or ahead of `before`.
    CaptureId add(OpenCapture capture, CaptureId before = 0);
    /// A newer or fuller look at the same process. With no `moment`, nothing else holds it.
    void refresh(CaptureId id, CapturePtr capture, std::optional<Moment> moment = {});
    /// Another moment of a history in the same place.
    void replace(CaptureId id, OpenCapture capture);
    /// What a trace that has ended now says of that moment.
    void retrace(Moment moment, const TracedMomentPtr& traced);
    /// A capture with a name is pinned.
    void rename(CaptureId id, std::string title);
    void setLive(CaptureId id, bool live);
    void remove(CaptureId id);

    const std::vector<History>& histories() const { return state_.histories; }
    const History* findHistory(HistoryId id) const;
    /// In the order that they were opened.
    std::vector<History> historiesOf(const Process& process) const;
    /// Those that would close with that capture.
    std::vector<History> historiesHeldOnlyBy(CaptureId id) const;
    HistoryId addHistory(History history);
    void setExtent(HistoryId id, HistoryExtent extent);
    /// With its captures in the list.
    void closeHistory(HistoryId id);

    const std::vector<CaptureId>& shown() const { return state_.shown; }
    /// Exactly so. To put the later of two on the left is to swap them.
    void show(std::vector<CaptureId> ids);
    /// Of one process, the earlier goes on the left unless the user has swapped. Otherwise `kept` keeps its side.
    void showBeside(CaptureId kept, CaptureId added);
    /// Alone, or in the place of B while comparing.
    void bringForward(CaptureId id);
    /// Beside the last one shown, or if it is shown alone, beside the newest other. The earlier goes on the left.
    void compareWith(CaptureId id);
    void place(CaptureId id, Placement placement);
    void swapSides();

Q_SIGNALS:
    /// The list, anything in it, or which are shown.
    void capturesChanged();
    void historiesChanged();

private:
    template <typename Change>
    void change(CaptureId id, const Change& apply);
    void setShown(std::vector<CaptureId> ids);
    template <typename Predicate>
    void removeCapturesIf(const Predicate& goes);
    template <typename Predicate>
    void removeHistoriesIf(const Predicate& goes);
    void noteHistoriesChanged();

    DocumentState state_;
    int lastId_ = 0;
    bool isSwapped_ = false;
};

} // namespace fragscope::gui

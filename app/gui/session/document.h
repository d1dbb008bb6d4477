#pragma once

#include "app/gui/session/history.h"

#include <QObject>

namespace fragscope::gui {

/// Where a new capture goes.
enum class Placement : std::uint8_t { Alone, Forward, Beside };

/// Everything that Save writes and Open restores.
struct DocumentState {
    std::vector<OpenCapture> captures;
    std::vector<History> histories;
    /// The captures on screen: none, one, or sides A and B.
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
    /// Marks as saved everything that has not changed since `written`, and takes the new homes from `written`.
    void markSaved(const DocumentState& written);
    /// Adds the contents of another file, and returns them with this document's ids. A recording that is already open
    /// is not added again.
    DocumentState merge(DocumentState opened);

    const std::vector<OpenCapture>& captures() const { return state_.captures; }
    const OpenCapture* find(CaptureId id) const;
    /// The capture's title, or else its process and time. The pid is added if another open process has the same name.
    QString nameOf(const OpenCapture& open) const;
    /// Assigns the capture an id and appends it to the list, but ahead of `before` and of the live capture.
    CaptureId add(OpenCapture capture, CaptureId before = 0);
    /// Swaps in a newer or more detailed capture of the same process. Without a `moment`, no history holds the capture,
    /// so it counts as unsaved.
    void refresh(CaptureId id, CapturePtr capture, std::optional<Moment> moment = {});
    /// Swaps in the same capture of a dump, with more of it read. Whether it counts as saved does not change.
    void deepen(CaptureId id, CapturePtr capture);
    /// Puts another moment of a history in this entry of the list. The id stays the same.
    void replace(CaptureId id, OpenCapture capture);
    /// Updates the captures at `moment` with the final data of a trace that has ended.
    void retrace(Moment moment, const TracedMomentPtr& traced);
    /// Renaming a capture also pins it.
    void rename(CaptureId id, std::string title);
    void setLive(CaptureId id, bool live);
    void remove(CaptureId id);

    const std::vector<History>& histories() const { return state_.histories; }
    const History* findHistory(HistoryId id) const;
    /// The histories that hold the process, in the order that they were opened.
    std::vector<History> historiesOf(const Process& process) const;
    /// The histories that would close if this capture were removed.
    std::vector<History> historiesHeldOnlyBy(CaptureId id) const;
    HistoryId addHistory(History history);
    void setExtent(HistoryId id, HistoryExtent extent);
    /// Also removes the history's captures from the list.
    void closeHistory(HistoryId id);

    const std::vector<CaptureId>& shown() const { return state_.shown; }
    /// Shows the captures in exactly this order. Putting a process's later capture on the left counts as a swap.
    void show(std::vector<CaptureId> ids);
    /// Shows both captures. If they are of one process, the earlier goes on the left unless the user has swapped sides.
    /// Otherwise `kept` stays on its side.
    void showBeside(CaptureId kept, CaptureId added);
    /// Shows the capture alone or, in a comparison, in place of side B.
    void bringForward(CaptureId id);
    /// Shows the capture beside the last one shown. If it is already shown alone, the newest other capture joins it.
    /// The earlier of the two goes on the left.
    void compareWith(CaptureId id);
    void place(CaptureId id, Placement placement);
    void swapSides();

Q_SIGNALS:
    /// The list, a capture in it, or the choice of shown captures has changed.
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

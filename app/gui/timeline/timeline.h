#pragma once

#include "app/gui/common/notices.h"
#include "app/gui/session/view_state.h"
#include "app/gui/timeline/track.h"

#include <QTimer>

namespace fragscope::gui {

/// Runs along the histories of the process that is shown, and puts any one or two of their moments on screen.
class Timeline : public QObject {
    Q_OBJECT

public:
    /// The captures that a plain click and a Shift+click move, or 0. A capture keeps its role as it passes the other.
    struct Roles {
        CaptureId main = 0;
        CaptureId other = 0;
    };

    Timeline(ViewState& viewState, Notices& notices, QObject* parent = nullptr);

    /// Null unless a capture on screen is of its process.
    const Track* track() const;
    /// Where a capture of the document lies on it.
    std::optional<std::size_t> pointOf(CaptureId id) const;
    Roles roles() const;
    void pickProcess(std::size_t process);

    /// With `other`, beside the capture that is shown.
    void seek(std::size_t point, bool other = false);
    void seekToEnd(bool other = false);
    bool isPlaying() const { return playTimer_.isActive(); }
    void setPlaying(bool playing);

Q_SIGNALS:
    void changed();

private:
    struct Seek {
        Moment moment;
        bool other = false;
        /// It is the track's last.
        bool isAtEnd = false;
    };

    std::optional<Process> processOnScreen() const;
    void updateTrack();
    void setTrack(TrackPtr track);
    bool isAtEnd(bool other) const;
    void seekToNumber(std::size_t number);
    void loadWanted();
    CaptureId listedAt(const Seek& where, CaptureId kept) const;
    CaptureId list(const OpenCapture& loaded, CaptureId moving, CaptureId kept);
    void show(const Seek& where, const OpenCapture& loaded);
    void playOn();

    const ViewState& viewState_;
    Document& document_;
    Notices& notices_;
    TrackPtr track_;
    /// The process, and the last moment of each of its histories, that the track was last started from.
    std::pair<std::optional<Process>, std::vector<Moment>> trackSource_;
    /// They hold while the same captures stay on the same sides.
    Roles roles_;
    std::vector<CaptureId> shownWithRoles_;
    /// Scrubbing asks faster than captures load, so only the latest wish is kept, until it is on screen.
    std::optional<Seek> wanted_;
    Job trackJob_;
    Job loadJob_;
    QTimer playTimer_;
};

} // namespace fragscope::gui

#pragma once

#include "app/gui/common/notices.h"
#include "app/gui/session/view_state.h"
#include "app/gui/timeline/track.h"

#include <QTimer>

namespace fragscope::gui {

/// Navigates the histories of the shown process, and puts one or two of their moments on screen.
class Timeline : public QObject {
    Q_OBJECT

public:
    /// A click moves `main` and a Shift+click moves `other`; 0 means none. A capture keeps its role when it moves past
    /// the other one.
    struct Roles {
        CaptureId main = 0;
        CaptureId other = 0;
    };

    Timeline(ViewState& viewState, Notices& notices, QObject* parent = nullptr);

    /// Null unless a capture on screen is of the track's process.
    const Track* track() const;
    /// The point on the track at which a capture of the document lies.
    std::optional<std::size_t> pointOf(CaptureId id) const;
    Roles roles() const;
    void pickProcess(std::size_t process);

    /// With `other`, the point is shown beside the main capture instead of replacing it.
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
        /// True if the moment is the track's last.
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
    /// The inputs of the latest track job: the process, and the last moment of each of its histories.
    std::pair<std::optional<Process>, std::vector<Moment>> trackSource_;
    /// `roles_` is valid while the same captures stay on the same sides.
    Roles roles_;
    std::vector<CaptureId> shownWithRoles_;
    /// Scrubbing seeks faster than captures load, so only the latest seek is kept, until its capture is on screen.
    std::optional<Seek> wanted_;
    Job trackJob_;
    Job loadJob_;
    QTimer playTimer_;
};

} // namespace fragscope::gui

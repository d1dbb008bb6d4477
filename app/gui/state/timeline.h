#pragma once

#include "app/gui/state/notices.h"
#include "app/gui/state/track.h"
#include "engine/analysis/history.h"

#include <QTimer>

namespace fragscope::gui {

/// The captures of one process over time, from a file or from Live. It puts any one or two of them into the session.
class Timeline : public QObject {
    Q_OBJECT

public:
    Timeline(Session& session, Notices& notices, QObject* parent = nullptr);

    /// `shown` is the capture in the session that it will move, and `entry` what that holds now.
    void follow(RecordingPtr recording, std::vector<CaptureEntry> entries, const CaptureEntry& entry, CaptureId shown);
    void addLive(CaptureId live, const CapturePtr& capture, const CaptureEntry& entry);

    /// Null unless the captures on screen have to do with it.
    const Track* track() const;
    /// Where a capture of the session lies on it.
    std::optional<std::size_t> pointOf(CaptureId id) const;
    void pickProcess(std::size_t process);

    /// As B if two are shown. `other` puts it beside that, as A.
    void seek(std::size_t point, bool other = false);
    bool isPlaying() const { return playTimer_.isActive(); }
    void setPlaying(bool playing);

Q_SIGNALS:
    void changed();
    /// It has one track, so Live must give way.
    void fileTaken();

private:
    using TrackPtr = std::shared_ptr<const Track>;
    struct Seek {
        std::size_t point = 0;
        bool other = false;
    };

    void reset();
    void setTrack(TrackPtr track);
    std::optional<std::size_t> currentPoint() const;
    void loadWanted();
    void show(Seek where, const OpenCapture& open);
    void playOn();
    void catchUp();
    bool showsOpenTrace() const;
    void findTrend();

    Session& session_;
    Notices& notices_;
    TrackPtr track_;
    RecordingPtr recording_;
    ThinnedHistory<std::pair<CaptureEntry, CapturePtr>> liveHistory_;
    /// Its captures in the session, or 0: the live one, the one that scrubbing moves, and the one beside that.
    CaptureId live_ = 0;
    CaptureId cursor_ = 0;
    CaptureId anchor_ = 0;
    /// Scrubbing asks faster than captures load, so only the latest wish is kept.
    std::optional<Seek> wanted_;
    Job trackJob_;
    Job loadJob_;
    Job trendJob_;
    QTimer playTimer_;
    QTimer followTimer_;
    QTimer trendTimer_;
};

} // namespace fragscope::gui

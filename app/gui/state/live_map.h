#pragma once

#include "app/gui/state/targets.h"

#include <QTimer>

namespace fragscope::gui {

class Timeline;

/// Keeps one capture of the session up to date by the clock, and puts each refresh on the timeline.
class LiveMap : public QObject {
    Q_OBJECT

public:
    LiveMap(Session& session, Targets& targets, Timeline& timeline, QObject* parent = nullptr);

    bool isRunning() const { return id_.has_value(); }
    /// Of the current target. If it runs already, this only shows it.
    void start(Placement placement);
    void stop();
    void setInterval(int milliseconds) { timer_.setInterval(milliseconds); }

Q_SIGNALS:
    void stateChanged();

private:
    void refresh();

    Session& session_;
    Targets& targets_;
    Timeline& timeline_;
    Job job_;
    QTimer timer_;
    std::optional<CaptureId> id_;
};

} // namespace fragscope::gui

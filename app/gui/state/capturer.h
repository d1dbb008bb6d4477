#pragma once

#include "app/gui/state/notices.h"
#include "app/gui/state/session.h"
#include "engine/source/source.h"

#include <QTimer>

#include <deque>

namespace fragscope::gui {

/// Where a new capture goes.
enum class Placement : std::uint8_t { Alone, Forward, Beside };

/// Brings captures into the session: from sources, on request, and by the clock.
class Capturer : public QObject {
    Q_OBJECT

public:
    Capturer(Session& session, Notices& notices, QObject* parent = nullptr);

    /// Opens one or more SOURCEs, as the command line reads them. The last two go side by side.
    void open(const std::vector<std::string>& sources, Placement placement = Placement::Alone);
    /// For a capture that nobody would miss, such as a step of the demo.
    void openDisposable(Pid pid, std::string title, Placement placement);

    /// Whether the last capture shown is of a process that may still be there.
    bool hasTarget() const { return target().has_value(); }
    void captureTarget(Placement placement);

    bool isLive() const { return liveId_.has_value(); }
    void startLive(Placement placement);
    void stopLive();
    void setLiveInterval(int milliseconds) { liveTimer_.setInterval(milliseconds); }

    /// The job that the user is waiting for.
    const Job& job() const { return job_; }
    void cancel();

Q_SIGNALS:
    void opened();
    void fileOpened(const QString& path);
    void stateChanged();
    void elevationRequested(const std::string& source);

private:
    void enqueue(std::function<void()> request);
    void startNext();
    std::optional<Process> target() const;
    void openingFailed(const std::string& source, const Error& error);
    void finishOpening(const std::vector<OpenedSource>& sources, Placement placement);
    void fetchCounters(CaptureId id);
    void place(CaptureId id, Placement placement);
    void refreshLive();
    void targetFailed(const Process& process, const Error& error);

    Session& session_;
    Notices& notices_;
    /// Requests wait their turn, so that pressing Capture twice quickly gives two captures.
    std::deque<std::function<void()>> waiting_;
    Job job_;
    Job liveJob_;
    QTimer liveTimer_;
    std::optional<CaptureId> liveId_;
    std::vector<Process> gone_;
};

} // namespace fragscope::gui

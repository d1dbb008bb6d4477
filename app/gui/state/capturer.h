#pragma once

#include "app/gui/state/timeline.h"
#include "engine/source/source.h"

#include <QTimer>

#include <deque>

namespace fragscope::gui {

/// Where a new capture goes.
enum class Placement : std::uint8_t { Alone, Forward, Beside };

using Reopen = std::function<void(const SourceOptions&)>;

/// Brings captures into the session: from sources, on request, and by the clock.
class Capturer : public QObject {
    Q_OBJECT

public:
    Capturer(Session& session, Timeline& timeline, Notices& notices, QObject* parent = nullptr);

    /// Opens one or more SOURCEs, as the command line reads them. The last two go side by side.
    void open(const std::vector<std::string>& sources, Placement placement = Placement::Alone,
              const SourceOptions& options = {});
    /// A listing that was pasted or dropped.
    void openPasted(std::string text, Placement placement = Placement::Alone, const SourceOptions& options = {});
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
    /// A source that has figures over time, with maps or without.
    void figuresOpened(const fragscope::RecordingPtr& recording, bool hasMaps);
    /// The user wants to set a listing's width and ceiling. `reopen` opens it again with them.
    void addressSpaceQuestioned(const fragscope::CapturePtr& inferred, const fragscope::gui::Reopen& reopen);
    void stateChanged();
    void elevationRequested(const std::string& source);

private:
    /// What to open and how, kept so that it can be done again with other options.
    struct Opening {
        std::function<Result<std::vector<OpenedSource>>(const SourceOptions&, Progress&)> work;
        /// Of the last source.
        std::string name;
        Placement placement = Placement::Alone;
        SourceOptions options;
        /// The captures that it takes the place of.
        std::vector<CaptureId> replaces;
    };

    void start(const Opening& opening);
    CaptureId addToSession(const OpenedSource& source, const Opening& opening);
    void postWarnings(const std::vector<OpenedSource>& sources, Opening opening);
    ProbePtr machineOf(const Process& process) const;
    void enqueue(std::function<void()> request);
    void startNext();
    std::optional<Process> target() const;
    void openingFailed(const std::string& source, const Error& error);
    void finishOpening(const std::vector<OpenedSource>& sources, Opening opening);
    void fetchCounters(CaptureId id);
    void place(CaptureId id, Placement placement);
    void refreshLive();
    void targetFailed(const Process& process, const Error& error);

    Session& session_;
    Timeline& timeline_;
    Notices& notices_;
    /// Requests wait their turn, so that pressing Capture twice quickly gives two captures.
    std::deque<std::function<void()>> waiting_;
    Job job_;
    Job liveJob_;
    QTimer liveTimer_;
    std::optional<CaptureId> liveId_;
    std::vector<Process> gone_;
    /// The processes that were opened on other machines.
    std::vector<std::pair<Process, ProbePtr>> remote_;
};

} // namespace fragscope::gui

#pragma once

#include "app/gui/state/targets.h"
#include "app/gui/state/timeline.h"
#include "engine/source/source.h"

#include <deque>

namespace fragscope::gui {

using Reopen = std::function<void(const SourceOptions&)>;

/// Brings captures into the session: from sources, and from the current target on request.
class Capturer : public QObject {
    Q_OBJECT

public:
    Capturer(Session& session, Targets& targets, Timeline& timeline, Notices& notices, QObject* parent = nullptr);

    /// Opens one or more SOURCEs, as the command line reads them. The last two go side by side.
    void open(const std::vector<std::string>& sources, Placement placement = Placement::Alone,
              const SourceOptions& options = {});
    /// A listing that was pasted or dropped.
    void openPasted(std::string text, Placement placement = Placement::Alone, const SourceOptions& options = {});
    /// For a capture that nobody would miss, such as a step of the demo.
    void openDisposable(Pid pid, std::string title, Placement placement);
    void captureTarget(Placement placement);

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
    /// The new captures become those that opening it again would replace.
    void addToSession(const OpenedSource& source, Opening& opening);
    void postWarnings(const std::vector<OpenedSource>& sources, Opening opening);
    void enqueue(std::function<void()> request);
    void startNext();
    void openingFailed(const std::string& source, const Error& error);
    void finishOpening(const std::vector<OpenedSource>& sources, Opening opening);
    void fetchCounters(CaptureId id);

    Session& session_;
    Targets& targets_;
    Timeline& timeline_;
    Notices& notices_;
    /// Requests wait their turn, so that pressing Capture twice quickly gives two captures.
    std::deque<std::function<void()>> waiting_;
    Job job_;
};

} // namespace fragscope::gui

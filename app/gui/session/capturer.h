#pragma once

#include "app/gui/common/job.h"
#include "app/gui/session/targets.h"
#include "engine/source/source.h"

#include <deque>

namespace fragscope::gui {

using Reopen = std::function<void(const ImportOptions&)>;

/// Brings captures into the document: from sources, and from the current target on request.
class Capturer : public QObject {
    Q_OBJECT

public:
    /// It runs `proceed`, now or later, unless the user would rather not turn to something else.
    using Gate = std::function<void(const std::function<void()>& proceed)>;

    Capturer(Document& document, Targets& targets, Notices& notices, QObject* parent = nullptr);

    /// It is passed once a source is loaded, so that nothing is given up for a file that does not open.
    void setGate(Gate gate) { gate_ = std::move(gate); }

    /// Opens one or more SOURCEs, as the command line reads them. The last two go side by side.
    void open(const std::vector<std::string>& sources, Placement placement = Placement::Alone,
              const SourceOptions& options = {});
    /// A listing that was pasted or dropped.
    void openPasted(std::string text, Placement placement = Placement::Alone, const SourceOptions& options = {});
    /// A file that the window is writing, or an abandoned spool. Neither is asked about.
    void openOwn(const std::string& path, std::shared_ptr<Spool> spool = nullptr);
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
    void figuresOpened(const fragscope::SampleReaderPtr& samples, bool hasMaps);
    /// The user wants to set a listing's width and ceiling. `reopen` opens it again with them.
    void addressSpaceQuestioned(const fragscope::CapturePtr& inferred, const fragscope::gui::Reopen& reopen);
    void elevationRequested(const std::string& source);

private:
    /// What to open and how, kept so that it can be done again with other options.
    struct Opening {
        std::function<Result<std::vector<Source>>(const SourceOptions&, Progress&)> work;
        /// Of the last source.
        std::string name;
        Placement placement = Placement::Alone;
        SourceOptions options;
        /// The captures that it takes the place of.
        std::vector<CaptureId> replaces;
        bool isOwn = false;
        std::shared_ptr<Spool> spool;
    };
    struct Loaded {
        Source source;
        DocumentState state;
    };

    static Opening openingOf(const std::vector<std::string>& sources);
    void start(const Opening& opening);
    void enqueue(std::function<void()> request);
    void startNext();
    void openingFailed(const std::string& source, const Error& error);
    bool turnsToSomethingElse(const std::vector<Loaded>& all, const Opening& opening) const;
    void finishOpening(const std::vector<Loaded>& all, const Opening& opening);
    /// Returns those of its captures that are to be shown.
    std::vector<CaptureId> addToDocument(Loaded loaded, const Opening& opening, bool isOnlySource);
    void fetchCounters(CaptureId id);

    Document& document_;
    Targets& targets_;
    Notices& notices_;
    Gate gate_;
    /// Requests wait their turn, so that pressing Capture twice quickly gives two captures.
    std::deque<std::function<void()>> waiting_;
    Job job_;
};

} // namespace fragscope::gui

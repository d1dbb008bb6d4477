#pragma once

#include "app/gui/common/job.h"
#include "app/gui/session/targets.h"
#include "engine/source/source.h"

#include <deque>

namespace fragscope::gui {

using Reopen = std::function<void(const ImportOptions&)>;

/// A way to the bytes behind a capture.
struct MemoryAccess {
    /// It may run on any thread. It fails, saying why, if the bytes are not to be had.
    std::function<Result<SourceMemory>(Progress&)> open;
    bool isDump = false;
};

/// Brings captures into the document: from sources, and from the current target on request.
class Capturer : public QObject {
    Q_OBJECT

public:
    /// Asks whether the user wants to switch to another source. If so, it runs `proceed`, now or later.
    using Gate = std::function<void(const std::function<void()>& proceed)>;

    Capturer(Document& document, Targets& targets, Notices& notices, QObject* parent = nullptr);

    /// The gate is called only after a source has loaded, so that no work is discarded for a file that fails to open.
    void setGate(Gate gate) { gate_ = std::move(gate); }

    /// For every trace that is opened from now on.
    void setNaming(TraceNaming naming) { naming_ = std::move(naming); }
    const TraceNaming& naming() const { return naming_; }

    /// Opens one or more SOURCEs, in the command line's syntax. The last two are shown side by side.
    void open(const std::vector<std::string>& sources, Placement placement = Placement::Alone,
              const SourceOptions& options = {});
    /// Opens a listing that was pasted or dropped.
    void openPasted(std::string text, Placement placement = Placement::Alone, const SourceOptions& options = {});
    /// Opens a file that the window is writing, or an abandoned spool. This bypasses the gate.
    void openOwn(const std::string& path, std::shared_ptr<Spool> spool = nullptr);
    /// Takes a capture that does not count as unsaved work, such as a step of the demo.
    void openDisposable(Pid pid, std::string title, Placement placement);
    void captureTarget(Placement placement);

    /// Whether the capture is of a dump, or of a process that may still be running.
    bool canReadHeap(CaptureId id) const;
    MemoryAccess accessToMemory(CaptureId id) const;
    /// Reads a dump again with its heap. For a process, it takes a new capture with the heap.
    void readHeap(CaptureId id, LeakCheck leaks);
    /// Captures the process again through a collector that pkexec starts as root. Its later captures use that too.
    void readHeapAsAdministrator(const Process& process);
    static bool canAskForAdministrator();

    /// The job that the user is waiting for.
    const Job& job() const { return job_; }
    void cancel();

Q_SIGNALS:
    void opened();
    void fileOpened(const QString& path);
    /// A source with figures over time was opened. It may or may not have maps too.
    void figuresOpened(const fragscope::SampleReaderPtr& samples, bool hasMaps);
    /// The user wants to set a listing's bitness and ceiling. `reopen` opens the listing again with the new values.
    void addressSpaceQuestioned(const fragscope::CapturePtr& inferred, const fragscope::gui::Reopen& reopen);
    void elevationRequested(const std::string& source);

private:
    /// What to open and how. It is kept so that the source can be reopened with other options.
    struct Opening {
        std::function<Result<std::vector<Source>>(const SourceOptions&, Progress&)> work;
        /// The name of the last source.
        std::string name;
        Placement placement = Placement::Alone;
        SourceOptions options;
        /// The captures to remove once the new ones are open.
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
    /// Returns the source's captures that are to be shown.
    std::vector<CaptureId> addToDocument(Loaded loaded, const Opening& opening, bool isOnlySource);
    /// Replaces a live process's capture with one that has pages, and then with one that has the heap.
    void fetchDetails(CaptureId id, std::optional<LeakCheck> heap = {});
    void captureAgain(const Process& process, Placement placement, LeakCheck leaks);

    Document& document_;
    Targets& targets_;
    Notices& notices_;
    Gate gate_;
    TraceNaming naming_;
    /// Requests are queued, so that pressing Capture twice quickly gives two captures.
    std::deque<std::function<void()>> waiting_;
    Job job_;
};

} // namespace fragscope::gui

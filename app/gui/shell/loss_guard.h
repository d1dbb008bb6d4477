#pragma once

#include "app/gui/shell/file_commands.h"
#include "app/gui/timeline/live_map.h"
#include "app/gui/trace/trace_runner.h"

namespace fragscope::gui {

/// Asks one question before anything that would lose a capture or a history, or end a trace: save, discard or cancel.
/// Each `proceed` runs now, after a save that has worked, or not at all.
class LossGuard {
public:
    LossGuard(Document& document, LiveMap& live, TraceRunner& tracing, FileCommands& files, QWidget& window);

    bool quittingLosesSomething() const { return document_.hasUnsavedWork() || tracing_.isRunning(); }
    void beforeQuitting(const std::function<void()>& proceed);
    /// Single captures stay in the list then, so they are not asked about.
    void beforeOpeningAnother(const std::function<void()>& proceed);
    void beforeRemoving(CaptureId id, const std::function<void()>& proceed);

private:
    struct Stakes {
        std::vector<OpenCapture> captures;
        std::vector<History> histories;
        /// Live and a trace end.
        bool endsWatching = false;
    };

    QStringList sentencesOn(const Stakes& stakes) const;
    void ask(Stakes stakes, const std::function<void()>& proceed);

    Document& document_;
    LiveMap& live_;
    TraceRunner& tracing_;
    FileCommands& files_;
    QWidget& window_;
};

} // namespace fragscope::gui

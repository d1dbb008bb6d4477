#pragma once

#include "app/gui/shell/file_commands.h"
#include "app/gui/timeline/live_map.h"
#include "app/gui/trace/trace_runner.h"

namespace fragscope::gui {

/// Asks "save, discard or cancel?" before any action that would lose a capture or a history, or end a trace. Each
/// `proceed` runs at once, after a successful save, or not at all.
class LossGuard {
public:
    LossGuard(Document& document, LiveMap& live, TraceRunner& tracing, FileCommands& files, QWidget& window);

    bool quittingLosesSomething() const { return document_.hasUnsavedWork() || tracing_.isRunning(); }
    void beforeQuitting(const std::function<void()>& proceed);
    /// Asks nothing about single captures, because they stay in the list when another source is opened.
    void beforeOpeningAnother(const std::function<void()>& proceed);
    void beforeRemoving(CaptureId id, const std::function<void()>& proceed);

private:
    struct Stakes {
        std::vector<OpenCapture> captures;
        std::vector<History> histories;
        /// True if the action stops Live and any running trace.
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

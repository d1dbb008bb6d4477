#pragma once

#include "app/gui/common/actions.h"
#include "app/gui/common/preferences.h"
#include "app/gui/session/capture_notices.h"
#include "app/gui/session/history_follower.h"
#include "app/gui/session/recovery.h"
#include "app/gui/shell/demo_runner.h"
#include "app/gui/shell/loss_guard.h"
#include "app/gui/system/machines.h"

#include <QMainWindow>

class QLabel;
class QMimeData;
class QStackedWidget;

namespace fragscope::gui {

class OutputPane;
class SearchBox;
class StartPage;
class StatusBar;
class SystemPage;
class Workspace;

/// Holds the parts together: the start page, the workspace or the system page, under the menus, toolbar and banners.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Apply the theme first: the widgets measure themselves with its fonts. `shown` says whether the window shows
    /// the programs' arguments.
    MainWindow(Preferences preferences, MapView::Renderer renderer, Contents shown = Contents::Included);
    ~MainWindow() override;

    Document& document() { return document_; }
    ViewState& viewState() { return viewState_; }
    Capturer& capturer() { return capturer_; }
    LiveMap& live() { return live_; }
    Timeline& timeline() { return timeline_; }
    Recovery& recovery() { return recovery_; }
    bool hasOpenedSomething() const;
    const Notices& notices() const { return notices_; }
    const Actions& commands() const { return actions_; }
    MapView& map() const;
    /// The current preferences, for saving.
    Preferences preferences() const;

    bool eventFilter(QObject* watched, QEvent* event) override;

protected:
    void resizeEvent(QResizeEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    static constexpr int messageMilliseconds = 5000;

    void layOut();
    // These are in main_window_commands.cpp.
    void connectFiles();
    void connectProcess();
    void connectTracing();
    void connectEditor();
    void connectSystem();
    void connectStops();
    void connectRest();

    void restore();

    void showStartPage(bool shown, Placement placement = Placement::Alone);
    void showSystemPage(bool shown);
    /// Opens the files in `content`, or else its text. Returns false if it holds neither.
    bool open(const QMimeData& content);
    void showRecentFiles();
    void showState();
    void removeCapture(CaptureId id);
    void copy();

    Preferences preferences_;
    Document document_;
    ViewState viewState_;
    Notices notices_;
    HistoryFollower follower_{document_, notices_};
    Timeline timeline_{viewState_, notices_};
    Machines machines_{notices_};
    Targets targets_{document_};
    Capturer capturer_{document_, targets_, notices_};
    CaptureNotices captureNotices_{document_, targets_, notices_, capturer_};
    LiveMap live_{viewState_, targets_, timeline_, notices_};
    FileCommands files_{viewState_, capturer_, notices_, *this};
    Recovery recovery_{capturer_, notices_};
    DemoRunner demo_{capturer_, notices_};
    TraceRunner tracing_{capturer_, notices_};
    LossGuard guard_{document_, live_, tracing_, files_, *this};
    Actions actions_{*this};

    StartPage* startPage_;
    Workspace* workspace_;
    SystemPage* systemPage_;
    QStackedWidget* pages_;
    OutputPane* output_;
    QToolBar* toolbar_ = nullptr;
    QLabel* subject_;
    SearchBox* searchBox_;
    StatusBar* statusBar_;
    /// The placement for the next process that the user picks.
    Placement pickedPlacement_ = Placement::Alone;
    bool mayClose_ = false;
};

} // namespace fragscope::gui

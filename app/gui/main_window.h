#pragma once

#include "app/gui/actions.h"
#include "app/gui/demo_runner.h"
#include "app/gui/file_commands.h"
#include "app/gui/state/live_map.h"
#include "app/gui/state/machines.h"
#include "app/gui/state/preferences.h"
#include "app/gui/state/trace_runner.h"

#include <QMainWindow>

class QLabel;
class QMimeData;
class QStackedWidget;

namespace fragscope::gui {

class SearchBox;
class StartPage;
class StatusBar;
class SystemPage;
class Workspace;

/// Holds the parts together: the start page, the workspace or the system page, under the menus, toolbar and banners.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Apply the theme first: the widgets measure themselves with its fonts.
    MainWindow(Preferences preferences, MapView::Renderer renderer);
    ~MainWindow() override;

    Session& session() { return session_; }
    Capturer& capturer() { return capturer_; }
    LiveMap& live() { return live_; }
    Timeline& timeline() { return timeline_; }
    bool hasOpenedSomething() const;
    const Notices& notices() const { return notices_; }
    const Actions& commands() const { return actions_; }
    MapView& map() const;
    /// As they stand now, for saving.
    Preferences preferences() const;

    bool eventFilter(QObject* watched, QEvent* event) override;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    void connectFiles();
    void connectProcess();
    void connectSystem();
    void connectRest();
    void restore();

    void showStartPage(bool shown, Placement placement = Placement::Alone);
    void showSystemPage(bool shown);
    /// Files, or else text. False if it holds neither.
    bool open(const QMimeData& content);
    void showRecentFiles();
    void showState();
    void showCaptureWarnings();
    void removeCapture(CaptureId id);
    void copy();

    Preferences preferences_;
    Session session_;
    Notices notices_;
    Timeline timeline_{session_, notices_};
    Machines machines_{notices_};
    Targets targets_{session_, notices_};
    Capturer capturer_{session_, targets_, timeline_, notices_};
    LiveMap live_{session_, targets_, timeline_};
    FileCommands files_{session_, capturer_, notices_, *this};
    DemoRunner demo_{capturer_, notices_};
    TraceRunner tracing_{capturer_, notices_};
    Actions actions_{*this};

    StartPage* startPage_;
    Workspace* workspace_;
    SystemPage* systemPage_;
    QStackedWidget* pages_;
    QLabel* subject_;
    SearchBox* searchBox_;
    StatusBar* statusBar_;
    /// Where the process that is picked next will go.
    Placement pickedPlacement_ = Placement::Alone;
    std::vector<std::string> warningsShown_;
    bool mayClose_ = false;
};

} // namespace fragscope::gui

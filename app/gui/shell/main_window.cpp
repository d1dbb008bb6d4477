#include "app/gui/shell/main_window.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/map/map_area.h"
#include "app/gui/map/search_box.h"
#include "app/gui/shell/banners.h"
#include "app/gui/shell/start_page.h"
#include "app/gui/shell/status_bar.h"
#include "app/gui/shell/workspace.h"
#include "app/gui/system/system_page.h"
#include "app/gui/tables/table_widget.h"
#include "app/gui/trace/output_pane.h"
#include "engine/model/naming.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDropEvent>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QToolBar>

namespace fragscope::gui {
namespace {

constexpr QSize preferredSize(1500, 900);

std::vector<std::string> localFiles(const QMimeData& content) {
    std::vector<std::string> paths;
    for (const QUrl& url : content.urls()) {
        if (url.isLocalFile()) {
            paths.push_back(url.toLocalFile().toStdString());
        }
    }
    return paths;
}

QString subjectOf(const Scene& scene) {
    const Process& a = scene.sides.front().capture->process();
    const Process& b = scene.sides.back().capture->process();
    const auto brief = [](const Process& process) { return toDisplay(withPid(process.name, process.pid)); };
    return describe(a) == describe(b) ? toDisplay(describe(b))
                                      : MainWindow::tr("%1 against %2").arg(brief(a), brief(b));
}

} // namespace

MainWindow::MainWindow(Preferences preferences, MapView::Renderer renderer, Contents shown)
    : preferences_(std::move(preferences)), viewState_(document_, shown),
      startPage_(new StartPage(actions_, notices_, shown)),
      workspace_(new Workspace(viewState_, capturer_, timeline_, actions_, renderer)),
      systemPage_(new SystemPage(machines_)), pages_(new QStackedWidget), output_(new OutputPane(actions_.output)),
      subject_(new ElidedLabel), searchBox_(new SearchBox(viewState_)),
      statusBar_(new StatusBar(viewState_, capturer_)) {
    layOut();
    connectFiles();
    connectProcess();
    connectTracing();
    connectEditor();
    connectSystem();
    connectStops();
    connectRest();
    restore();
    showStartPage(true);
}

MainWindow::~MainWindow() {
    // The widgets refer to the members, so the widgets must be destroyed first.
    document_.blockSignals(true);
    viewState_.blockSignals(true);
    delete takeCentralWidget();
    delete searchBox_;
    delete statusBar();
}

MapView& MainWindow::map() const {
    return workspace_->mapArea().map();
}

void MainWindow::layOut() {
    toolbar_ = addToolBar(tr("Commands"));
    toolbar_->setMovable(false);
    toolbar_->toggleViewAction()->setVisible(false);
    actions_.addTo(*toolbar_);
    subject_->setFont(Theme::font(1.1, QFont::DemiBold));
    subject_->setContentsMargins(12, 0, 12, 0);

    toolbar_->addWidget(subject_);
    toolbar_->addActions(actions_.views->actions());
    toolbar_->addWidget(searchBox_);

    pages_->addWidget(startPage_);
    pages_->addWidget(workspace_);
    pages_->addWidget(systemPage_);
    auto* const central = new QWidget;
    auto* const column = new QVBoxLayout(central);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(new Banners(notices_));
    column->addWidget(pages_, 1);
    column->addWidget(output_);
    pages_->setMinimumSize(640, 300);
    setCentralWidget(central);
    setStatusBar(statusBar_);
    setAcceptDrops(true);

    QIcon icon;
    for (const int size : {16, 32, 48, 256}) {
        icon.addFile(QString(":/icons/fragscope-%1.png").arg(size));
    }
    setWindowIcon(icon);
}

void MainWindow::restore() {
    if (!restoreGeometry(preferences_.geometry)) {
        resize(preferredSize.boundedTo(screen()->availableSize() * 0.94));
    }
    workspace_->restore(preferences_);
    checkChoice(*actions_.themes, static_cast<int>(preferences_.theme));
    checkChoice(*actions_.liveIntervals, preferences_.liveMilliseconds);
    live_.setInterval(preferences_.liveMilliseconds);
    startPage_->setRemoteCommand(preferences_.remoteCommand);
    showRecentFiles();
}

Preferences MainWindow::preferences() const {
    Preferences current = preferences_;
    current.geometry = saveGeometry();
    current.remoteCommand = startPage_->remoteCommand();
    workspace_->store(current);
    return current;
}

void MainWindow::showStartPage(bool shown, Placement placement) {
    pickedPlacement_ = placement;
    startPage_->setComparing(placement == Placement::Beside);
    pages_->setCurrentWidget(shown || document_.shown().empty() ? static_cast<QWidget*>(startPage_) : workspace_);
    pages_->currentWidget()->setFocus();
    showState();
}

void MainWindow::showSystemPage(bool shown) {
    if (!shown) {
        showStartPage(false);
        return;
    }
    pages_->setCurrentWidget(systemPage_);
    systemPage_->setFocus();
    showState();
}

bool MainWindow::hasOpenedSomething() const {
    return viewState_.scene() || pages_->currentWidget() == systemPage_;
}

void MainWindow::showRecentFiles() {
    startPage_->setRecentFiles(preferences_.recentFiles);
    actions_.recent->clear();
    actions_.recent->setEnabled(!preferences_.recentFiles.isEmpty());
    for (const QString& path : preferences_.recentFiles) {
        actions_.recent->addAction(plainMenuText(toDisplay(path.toStdString())), this,
                                   [this, path] { capturer_.open({path.toStdString()}); });
    }
}

void MainWindow::showState() {
    const Actions& a = actions_;
    const bool onMap = pages_->currentWidget() == workspace_;
    const auto enable = [](bool enabled, std::initializer_list<QAction*> actions) {
        std::ranges::for_each(actions, [enabled](QAction* action) { action->setEnabled(enabled); });
    };
    enable(!document_.captures().empty(), {a.save});
    enable(onMap, {a.exportMap, a.exportReport, a.copyMap, a.copyFindings, a.inspect, a.search, a.rename, a.remove,
                   a.compare->menuAction(), a.compareWithFile, a.compareWithProcess, a.zoomIn, a.zoomOut,
                   a.zoomToSelection, a.showAll});
    a.views->setEnabled(onMap);
    enable(onMap && targets_.current(), {a.capture, a.compareWithNew, a.compareWithLive});
    enable(!tracing_.isRunning(), {a.trace});
    const std::optional<Process> process = targets_.current();
    enable(onMap && !tracing_.isRunning() && process && targets_.machineOf(*process) == thisMachine(),
           {a.traceProcess});
    enable(live_.isRunning() || (onMap && targets_.current()), {a.live});
    enable(onMap && document_.captures().size() > 1, {a.compareWithOpen->menuAction()});
    enable(onMap && document_.shown().size() == 2, {a.nextChange, a.previousChange, a.swapSides, a.stopComparing});
    a.pickProcess->setChecked(pages_->currentWidget() == startPage_);
    a.system->setChecked(pages_->currentWidget() == systemPage_);
    a.live->setChecked(live_.isRunning());
    searchBox_->setEnabled(onMap);
    statusBar_->setMapShown(onMap);

    QString subject = onMap && viewState_.scene() ? subjectOf(*viewState_.scene()) : QString();
    subject_->setText(subject);
    // Qt treats "[*]" in a title as the placeholder for the unsaved mark, unless it is doubled.
    setWindowTitle(subject.isEmpty() ? QString("fragscope[*]")
                                     : subject.replace("[*]", "[*][*]") + tr(" [*]— fragscope"));
    setWindowModified(document_.hasUnsavedWork());
}

void MainWindow::removeCapture(CaptureId id) {
    guard_.beforeRemoving(id, [this, id] { document_.remove(id); });
}

void MainWindow::copy() {
    for (QWidget* widget = QApplication::focusWidget(); widget; widget = widget->parentWidget()) {
        if (const auto* const table = qobject_cast<TableWidget*>(widget)) {
            table->copy();
            return;
        }
    }
    workspace_->mapArea().copySelection();
}

void MainWindow::resizeEvent(QResizeEvent* event) {
    QMainWindow::resizeEvent(event);
    actions_.fitTo(*toolbar_, width() < 130 * fontMetrics().horizontalAdvance('0'));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (files_.awaitSave([this] { close(); })) {
        statusBar()->showMessage(tr("Closing once the file is saved…"));
        event->ignore();
        return;
    }
    event->setAccepted(mayClose_ || !guard_.quittingLosesSomething());
    if (!event->isAccepted()) {
        guard_.beforeQuitting([this] {
            mayClose_ = true;
            QTimer::singleShot(0, this, &QWidget::close);
        });
    }
}

bool MainWindow::open(const QMimeData& content) {
    if (const auto paths = localFiles(content); !paths.empty()) {
        capturer_.open(paths, pickedPlacement_);
    } else if (content.hasText()) {
        capturer_.openPasted(content.text().toStdString(), pickedPlacement_);
    } else {
        return false;
    }
    return true;
}

// The focus starts in a filter box. A pasted file or multi-line text is not meant for that box, so open it instead.
bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Paste)) {
        const QMimeData* const content = QApplication::clipboard()->mimeData();
        if (content != nullptr && (content->text().trimmed().contains('\n') || !localFiles(*content).empty())) {
            return open(*content);
        }
    }
    return QMainWindow::eventFilter(watched, event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!localFiles(*event->mimeData()).empty() || event->mimeData()->hasText());
}

void MainWindow::dropEvent(QDropEvent* event) {
    if (open(*event->mimeData())) {
        // Always report a copy. After a move, the file manager might delete the file.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

} // namespace fragscope::gui

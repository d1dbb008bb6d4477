#include "app/gui/shell/main_window.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/common/dispatcher.h"
#include "app/gui/common/forms.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/map/capture_strip.h"
#include "app/gui/map/map_area.h"
#include "app/gui/map/search_box.h"
#include "app/gui/shell/banners.h"
#include "app/gui/shell/start_page.h"
#include "app/gui/shell/status_bar.h"
#include "app/gui/shell/workspace.h"
#include "app/gui/system/system_page.h"
#include "app/gui/tables/table_widget.h"
#include "engine/model/naming.h"
#include "engine/os/program.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDropEvent>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QShortcut>
#include <QStackedWidget>
#include <QToolBar>

namespace fragscope::gui {
namespace {

constexpr QSize preferredSize(1500, 900);
constexpr int messageMilliseconds = 5000;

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
      systemPage_(new SystemPage(machines_)), pages_(new QStackedWidget), subject_(new ElidedLabel),
      searchBox_(new SearchBox(viewState_)), statusBar_(new StatusBar(viewState_, capturer_)) {
    layOut();
    connectFiles();
    connectProcess();
    connectTracing();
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
    QToolBar* const toolbar = addToolBar(tr("Commands"));
    toolbar->setMovable(false);
    toolbar->toggleViewAction()->setVisible(false);
    actions_.addTo(*toolbar);
    subject_->setFont(Theme::font(1.1, QFont::DemiBold));
    subject_->setContentsMargins(12, 0, 12, 0);

    toolbar->addWidget(subject_);
    toolbar->addActions(actions_.views->actions());
    toolbar->addWidget(searchBox_);

    pages_->addWidget(startPage_);
    pages_->addWidget(workspace_);
    pages_->addWidget(systemPage_);
    auto* const central = new QWidget;
    auto* const column = new QVBoxLayout(central);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(new Banners(notices_));
    column->addWidget(pages_, 1);
    setCentralWidget(central);
    setStatusBar(statusBar_);
    setAcceptDrops(true);

    QIcon icon;
    for (const int size : {16, 32, 48, 256}) {
        icon.addFile(QString(":/icons/fragscope-%1.png").arg(size));
    }
    setWindowIcon(icon);
}

void MainWindow::connectFiles() {
    connect(actions_.open, &QAction::triggered, this, [this] { files_.open(Placement::Alone); });
    connect(actions_.compareWithFile, &QAction::triggered, this, [this] { files_.open(Placement::Beside); });
    connect(actions_.save, &QAction::triggered, &files_, &FileCommands::save);
    connect(actions_.saveArguments, &QAction::toggled, this,
            [this](bool on) { files_.setContents(on ? Contents::Included : Contents::LeftOut); });
    capturer_.setGate([this](const std::function<void()>& proceed) { guard_.beforeOpeningAnother(proceed); });
    connect(actions_.exportMap, &QAction::triggered, this, [this] { files_.exportPicture(workspace_->picture()); });
    connect(actions_.quit, &QAction::triggered, this, &QWidget::close);
    connect(startPage_, &StartPage::fileChosen, this,
            [this](const QString& path) { capturer_.open({path.toStdString()}, pickedPlacement_); });

    connect(actions_.paste, &QAction::triggered, this, [this] {
        if (const QMimeData* const content = QApplication::clipboard()->mimeData();
            content == nullptr || !open(*content)) {
            statusBar()->showMessage(tr("The clipboard holds no text or file."), messageMilliseconds);
        }
    });
    for (QLineEdit* const box : findChildren<QLineEdit*>()) {
        box->installEventFilter(this);
    }
    connect(&capturer_, &Capturer::addressSpaceQuestioned, this,
            [this](const CapturePtr& inferred, const Reopen& reopen) {
                if (const auto options = askForAddressSpace(this, *inferred)) {
                    reopen(*options);
                }
            });

    const auto remember = [this](const QString& path) {
        preferences_.addRecentFile(path);
        showRecentFiles();
    };
    connect(&capturer_, &Capturer::fileOpened, this, remember);
    connect(&files_, &FileCommands::saveStarted, this, [this] { statusBar()->showMessage(tr("Saving…")); });
    connect(&files_, &FileCommands::saveEnded, this, [this, remember](const QString& path) {
        statusBar()->clearMessage();
        if (!path.isEmpty()) {
            remember(path);
            statusBar()->showMessage(tr("Saved %1").arg(path), messageMilliseconds);
        }
    });
}

void MainWindow::connectProcess() {
    connect(actions_.pickProcess, &QAction::triggered, this, [this](bool shown) { showStartPage(shown); });
    connect(actions_.compareWithProcess, &QAction::triggered, this, [this] { showStartPage(true, Placement::Beside); });
    new QShortcut(Qt::Key_Escape, startPage_, this, [this] { showStartPage(false); }, Qt::WidgetWithChildrenShortcut);
    connect(startPage_, &StartPage::processChosen, this, [this](Pid pid) {
        capturer_.open({"pid:" + std::to_string(pid)}, pickedPlacement_, {.machine = startPage_->machine()});
    });
    connect(&capturer_, &Capturer::opened, this, [this] { showStartPage(false); });

    connect(&capturer_, &Capturer::elevationRequested, this, [this](const std::string& source) {
        if (startElevated(source)) {
            close();
        }
    });

    connect(actions_.capture, &QAction::triggered, this, [this] { capturer_.captureTarget(Placement::Forward); });
    connect(actions_.compareWithNew, &QAction::triggered, this, [this] { capturer_.captureTarget(Placement::Beside); });
    connect(actions_.live, &QAction::triggered, this,
            [this](bool on) { on ? live_.start(Placement::Forward) : live_.stop(); });
    connect(actions_.compareWithLive, &QAction::triggered, this, [this] { live_.start(Placement::Beside); });
    connect(actions_.liveIntervals, &QActionGroup::triggered, this, [this](const QAction* action) {
        preferences_.liveMilliseconds = action->data().toInt();
        live_.setInterval(preferences_.liveMilliseconds);
    });
    connect(actions_.remove, &QAction::triggered, this, [this] { removeCapture(viewState_.activeId()); });
    connect(&workspace_->strip(), &CaptureStrip::removeRequested, this, &MainWindow::removeCapture);
    connect(actions_.demo, &QAction::triggered, &demo_, &DemoRunner::start);
}

void MainWindow::connectTracing() {
    connect(actions_.trace, &QAction::triggered, this, [this] {
        if (auto plan = askWhatToTrace(this, preferences_.traceCommand)) {
            plan->contents = files_.contents();
            tracing_.start(*plan, fileName(plan->launch.command.front()));
        }
    });
    connect(actions_.traceProcess, &QAction::triggered, this, [this] {
        const std::optional<Process> process = targets_.current();
        if (auto plan = process ? askHowToJoin(this, *process) : std::nullopt; plan && process) {
            live_.stop();
            plan->contents = files_.contents();
            tracing_.start(*plan, process->name);
        }
    });
    connect(&tracing_, &TraceRunner::runningChanged, this, &MainWindow::showState);
}

void MainWindow::connectSystem() {
    connect(actions_.system, &QAction::triggered, this, &MainWindow::showSystemPage);
    new QShortcut(Qt::Key_Escape, systemPage_, this, [this] { showSystemPage(false); }, Qt::WidgetWithChildrenShortcut);
    connect(systemPage_, &SystemPage::processChosen, this,
            [this](Pid pid) { capturer_.open({"pid:" + std::to_string(pid)}); });
    connect(&capturer_, &Capturer::figuresOpened, this, [this](const SampleReaderPtr& samples, bool hasMaps) {
        machines_.openFile(samples);
        if (!hasMaps) {
            showSystemPage(true);
        }
    });
}

void MainWindow::connectStops() {
    connect(actions_.stopTracing, &QAction::triggered, this, [this] { tracing_.stop(); });
    connect(actions_.stopLive, &QAction::triggered, &live_, &LiveMap::stop);
    connect(actions_.stopListening, &QAction::triggered, &machines_, &Machines::stopListening);
    connect(actions_.stopDemo, &QAction::triggered, &demo_, &DemoRunner::stop);
    const auto showStops = [this] {
        actions_.stopTracing->setVisible(tracing_.isRunning());
        actions_.stopLive->setVisible(live_.isRunning());
        actions_.stopListening->setVisible(!machines_.listeningText().isEmpty());
        actions_.stopDemo->setVisible(demo_.isRunning());
    };
    connect(&tracing_, &TraceRunner::runningChanged, this, showStops);
    connect(&live_, &LiveMap::stateChanged, this, showStops);
    connect(&machines_, &Machines::changed, this, showStops);
    connect(&demo_, &DemoRunner::runningChanged, this, showStops);
    showStops();
}

void MainWindow::connectRest() {
    connect(&Dispatcher::instance(), &Dispatcher::workFailed, this,
            [this](const Error& error) { notices_.post(Topic::Fault, error); });
    connect(actions_.copy, &QAction::triggered, this, &MainWindow::copy);
    connect(actions_.search, &QAction::triggered, this, [this] {
        searchBox_->setFocus();
        searchBox_->selectAll();
    });
    connect(actions_.themes, &QActionGroup::triggered, this, [this](const QAction* action) {
        preferences_.theme = static_cast<ThemeChoice>(action->data().toInt());
        Theme::current().apply(preferences_.theme);
    });
    connect(actions_.controls, &QAction::triggered, this, [this] { showControls(this); });
    connect(actions_.about, &QAction::triggered, this, [this] { showAbout(this, map().rendererName()); });

    connect(&document_, &Document::capturesChanged, this,
            [this] { document_.captures().empty() ? showStartPage(true) : showState(); });
    connect(&viewState_, &ViewState::sceneChanged, this, &MainWindow::showState);
    connect(&document_, &Document::historiesChanged, this, &MainWindow::showState);
    connect(&live_, &LiveMap::stateChanged, this, &MainWindow::showState);
    connect(&targets_, &Targets::troubleChanged, this, &MainWindow::showState);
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
    enable(onMap, {a.exportMap, a.copyMap, a.search, a.rename, a.remove, a.compare->menuAction(), a.compareWithFile,
                   a.compareWithProcess, a.zoomIn, a.zoomOut, a.zoomToSelection, a.showAll});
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

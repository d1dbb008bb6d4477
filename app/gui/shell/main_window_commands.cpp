// What each command of the main window does.

#include "app/gui/common/dialogs.h"
#include "app/gui/common/dispatcher.h"
#include "app/gui/common/forms.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/map/capture_strip.h"
#include "app/gui/map/search_box.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/shell/start_page.h"
#include "app/gui/shell/workspace.h"
#include "app/gui/system/system_page.h"
#include "app/gui/trace/output_pane.h"
#include "app/gui/trace/source_view.h"
#include "engine/model/naming.h"
#include "engine/os/program.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QShortcut>
#include <QStatusBar>

namespace fragscope::gui {

void MainWindow::connectFiles() {
    connect(actions_.open, &QAction::triggered, this, [this] { files_.open(Placement::Alone); });
    connect(actions_.compareWithFile, &QAction::triggered, this, [this] { files_.open(Placement::Beside); });
    connect(actions_.save, &QAction::triggered, &files_, &FileCommands::save);
    connect(actions_.saveArguments, &QAction::toggled, this,
            [this](bool on) { files_.setContents(on ? Contents::Included : Contents::LeftOut); });
    capturer_.setGate([this](const std::function<void()>& proceed) { guard_.beforeOpeningAnother(proceed); });
    connect(actions_.exportMap, &QAction::triggered, this, [this] { files_.exportPicture(workspace_->picture()); });
    connect(actions_.exportReport, &QAction::triggered, &files_, &FileCommands::exportReport);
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
        if (auto plan = askWhatToTrace(this, preferences_.trace)) {
            plan->launch.outputFile = output_->begin(toDisplay(fileName(plan->launch.command.front())));
            plan->contents = files_.contents();
            tracing_.start(*plan, fileName(plan->launch.command.front()));
        }
    });
    connect(actions_.traceProcess, &QAction::triggered, this, [this] {
        const std::optional<Process> process = targets_.current();
        if (auto plan = process ? askHowToJoin(this, *process, preferences_.trace) : std::nullopt; plan && process) {
            live_.stop();
            plan->contents = files_.contents();
            tracing_.start(*plan, process->name);
        }
    });
    connect(&tracing_, &TraceRunner::runningChanged, this, [this](bool isRunning) {
        if (!isRunning) {
            output_->end();
        }
        showState();
    });
}

void MainWindow::connectEditor() {
    QString& command = preferences_.editorCommand;
    const auto choose = [this, &command] { command = askForEditor(this, command).value_or(command); };
    connect(actions_.chooseEditor, &QAction::triggered, this, choose);
    connect(&viewState_, &ViewState::editorRequested, this, [this, &command, choose](const Frame& frame) {
        if (command.isEmpty()) {
            choose();
        }
        if (const auto opened = command.isEmpty() ? Result<void>() : openInEditor(command, frame); !opened) {
            notices_.post(Topic::Opening, opened.error());
        }
    });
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

} // namespace fragscope::gui

#include "app/gui/shell/start_page.h"

#include "app/gui/common/actions.h"
#include "app/gui/common/forms.h"
#include "app/gui/common/notices.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/tables/table_widget.h"
#include "engine/remote/remote.h"
#include "engine/report/reports/process_table.h"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QShowEvent>
#include <QWindow>

namespace fragscope::gui {
namespace {

constexpr int refreshMilliseconds = 2000;
/// After this many refreshes without input, the list stops refreshing, so that an idle window uses no CPU.
constexpr int refreshesAfterInput = 5;
constexpr int pathRole = Qt::UserRole;

TableStyle pickerStyle() {
    return {.name = StartPage::tr("Processes"),
            .stretch = "command_line",
            .bar = "family_bytes",
            .sortBy = "family_bytes",
            .descending = true,
            .enabledBy = "readable"};
}

Result<Table> listOf(Probe& machine, Contents contents, Progress& progress) {
    return machine.list(Detail::Counters, progress).map([contents](std::vector<ListedProcess>&& all) {
        for (ListedProcess& listed : all) {
            if (contents == Contents::LeftOut) {
                listed.process.commandLine = listed.process.program;
            }
        }
        return processTreeTable(all);
    });
}

QFrame* makeCard(const QString& title, QWidget* content, const QString& buttonText, QAction* action) {
    auto* const card = new QFrame;
    card->setObjectName("card");
    card->setFixedWidth(card->fontMetrics().horizontalAdvance('0') * 38);
    QLabel* const heading = plainLabel(title);
    heading->setFont(Theme::font(1.15, QFont::DemiBold));
    auto* const button = new QPushButton(buttonText);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);

    auto* const column = new QVBoxLayout(card);
    column->setContentsMargins(16, 14, 16, 16);
    column->setSpacing(8);
    column->addWidget(heading);
    column->addWidget(content, 1);
    column->addWidget(button, 0, Qt::AlignLeft);
    return card;
}

} // namespace

StartPage::StartPage(const Actions& actions, Notices& notices, Contents contents, QWidget* parent)
    : QWidget(parent), notices_(notices), contents_(contents), heading_(plainLabel()),
      processes_(new TableWidget(pickerStyle())), chooseButton_(new QPushButton(tr("Show its map"))),
      remoteButton_(new QPushButton), recent_(new QListWidget) {
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(24, 18, 24, 16);
    row->setSpacing(24);
    row->addLayout(makePicker(), 1);
    row->addLayout(makeSideColumn(actions));
    setComparing(false);
    connect(&timer_, &QTimer::timeout, this, [this] { refreshesLeft_-- > 0 ? refresh() : timer_.stop(); });
}

QLayout* StartPage::makePicker() {
    heading_->setFont(Theme::font(1.7, QFont::DemiBold));
    processes_->filterBox().setPlaceholderText(tr("Type a name, pid, user or part of a command line"));
    processes_->view().setSelectionMode(QAbstractItemView::SingleSelection);
    chooseButton_->setDefault(true);
    chooseButton_->setEnabled(false);
    connect(&processes_->view(), &TableView::activated, this, &StartPage::choose);
    connect(&processes_->filterBox(), &QLineEdit::returnPressed, this,
            [this] { processes_->whenArranged([this] { choose(); }); });
    connect(chooseButton_, &QPushButton::clicked, this, &StartPage::choose);
    connect(&processes_->view(), &TableView::selectionEdited, this, &StartPage::keepFirstMatchSelected);
    connect(processes_, &TableWidget::contentChanged, this, &StartPage::keepFirstMatchSelected);

    auto* const bottom = new QHBoxLayout;
    bottom->addWidget(
        faintLabel(tr("fragscope only reads the process, and never stops it. Grey processes need more permission.")),
        1);
    bottom->addWidget(chooseButton_);
    auto* const column = new QVBoxLayout;
    column->setSpacing(10);
    auto* const top = new QHBoxLayout;
    heading_->setMinimumWidth(1);
    top->addWidget(heading_, 1);
    top->addWidget(remoteButton_);
    connect(remoteButton_, &QPushButton::clicked, this, &StartPage::toggleRemote);
    column->addLayout(top);
    column->addWidget(processes_, 1);
    column->addLayout(bottom);
    return column;
}

QLayout* StartPage::makeSideColumn(const Actions& actions) {
    const auto wrapped = [](const QString& text) {
        QLabel* const label = faintLabel(text);
        label->setWordWrap(true);
        return label;
    };
    recent_->setAccessibleName(tr("Recent files"));
    recent_->setTextElideMode(Qt::ElideMiddle);
    recent_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(recent_, &QListWidget::itemActivated, this,
            [this](const QListWidgetItem* item) { Q_EMIT fileChosen(item->data(pathRole).toString()); });

    auto* const column = new QVBoxLayout;
    column->setSpacing(16);
    column->addWidget(makeCard(tr("New to fragscope?"),
                               wrapped(tr("Watch a small program break up its address space, one step at a time.")),
                               tr("Try the demo"), actions.demo));
    column->addWidget(makeCard(tr("Who allocated it?"),
                               wrapped(tr("Run a program, and record its memory calls with their call stacks.")),
                               tr("Launch and trace…"), actions.trace));
    column->addWidget(makeCard(tr("Recent files"), recent_, tr("Open a file…"), actions.open), 1);
    return column;
}

void StartPage::setRecentFiles(const QStringList& paths) {
    recent_->clear();
    for (const QString& path : paths) {
        auto* const item = new QListWidgetItem(toDisplay(QFileInfo(path).fileName().toStdString()), recent_);
        item->setData(pathRole, path);
        item->setToolTip(plainToolTip(QDir::toNativeSeparators(path)));
    }
    if (paths.isEmpty()) {
        (new QListWidgetItem(tr("Drop a dump here, or paste a listing."), recent_))->setFlags(Qt::NoItemFlags);
    }
}

void StartPage::setComparing(bool comparing) {
    comparing_ = comparing;
    showHeading();
}

void StartPage::showHeading() {
    const bool isRemote = machine_ != thisMachine();
    const QString task = comparing_ ? tr("Pick a process to compare with") : tr("Pick a process");
    heading_->setText(isRemote ? tr("%1, through %2").arg(task, remoteCommand_) : task);
    remoteButton_->setText(isRemote ? tr("This machine") : tr("Remote…"));
}

void StartPage::toggleRemote() {
    if (machine_ != thisMachine()) {
        setMachine(thisMachine());
        return;
    }
    const auto command = askForRemoteCommand(this, remoteCommand_);
    if (!command) {
        return;
    }
    remoteCommand_ = *command;
    const auto cancel = [this] {
        notices_.clear(Topic::Opening);
        setMachine(thisMachine());
    };
    notices_.post(Topic::Opening, Notice{.text = tr("Connecting through %1…").arg(*command),
                                         .isTrouble = false,
                                         .buttons = {{tr("Cancel"), cancel}}});
    job_.start([via = command->toStdString()](Progress& progress) { return connectVia(via, progress); },
               [this](const Result<ProbePtr>& machine) {
                   machine ? notices_.clear(Topic::Opening) : notices_.post(Topic::Opening, machine.error());
                   setMachine(machine.value_or(thisMachine()));
               });
}

// The old rows are cleared at once, since their pids mean something else on the new machine.
void StartPage::setMachine(ProbePtr machine) {
    job_.cancel();
    machine_ = std::move(machine);
    processes_->load([] { return processTreeTable({}); });
    showHeading();
    refresh();
}

void StartPage::refresh() {
    if (job_.isRunning()) {
        return;
    }
    job_.start(
        [machine = machine_, contents = contents_](Progress& progress) { return listOf(*machine, contents, progress); },
        [this](const Result<Table>& table) {
            table ? processes_->load([rows = *table] { return rows; }) : notices_.post(Topic::Opening, table.error());
            if (!table && machine_ != thisMachine()) {
                setMachine(thisMachine());
            }
        });
}

// Selects the first match, so that typing a few letters and Enter opens it.
void StartPage::keepFirstMatchSelected() {
    TableView& view = processes_->view();
    if (view.selectedPositions().empty() && !processes_->filterBox().text().isEmpty()) {
        view.selectRow(0);
    }
    chooseButton_->setEnabled(!view.selectedPositions().empty());
}

void StartPage::choose() {
    const TableModel& rows = processes_->view().rows();
    const std::vector<int> selected = processes_->view().selectedPositions();
    if (const auto column = rows.table().columnIndex("pid"); column && !selected.empty()) {
        const Cell pid = rows.cellAt(rows.index(selected.front(), static_cast<int>(*column)));
        Q_EMIT processChosen(static_cast<Pid>(*pid.integer()));
    }
}

void StartPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    if (!event->spontaneous()) {
        processes_->filterBox().clear();
    }
    window()->windowHandle()->installEventFilter(this);
    wake();
}

void StartPage::wake() {
    refreshesLeft_ = refreshesAfterInput;
    if (!timer_.isActive()) {
        refresh();
        timer_.start(refreshMilliseconds);
    }
}

bool StartPage::eventFilter(QObject* watched, QEvent* event) {
    if (isVisible() && (event->isInputEvent() || event->type() == QEvent::FocusIn)) {
        wake();
    }
    return QWidget::eventFilter(watched, event);
}

void StartPage::hideEvent(QHideEvent* event) {
    QWidget::hideEvent(event);
    timer_.stop();
}

void StartPage::focusInEvent(QFocusEvent* /*event*/) {
    processes_->filterBox().setFocus();
}

} // namespace fragscope::gui

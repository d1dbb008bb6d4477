#include "app/gui/panels/sql_panel.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "engine/base/units.h"
#include "engine/query/query.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QToolButton>

#include <numeric>

namespace fragscope::gui {
namespace {

struct Example {
    const char* title;
    const char* statement;
};

constexpr std::array<Example, 7> examples{{
    {"The ten largest regions",
     "SELECT start, size, type, owner FROM memmap\nWHERE state != 'free' ORDER BY size DESC LIMIT 10"},
    {"Mapped files", "SELECT DISTINCT filename FROM memmap\nWHERE filename IS NOT NULL"},
    {"Writable and executable", "SELECT start, size, owner FROM memmap\nWHERE protection LIKE '_wx%'"},
    {"Free holes under 1 MiB", "SELECT start, size FROM memmap\nWHERE state = 'free' AND size < 1 << 20"},
    {"What is in use in the heap", "SELECT name, block_count, live_bytes, pinned_bytes\nFROM kinds"},
    {"The tables", "SELECT name FROM sqlite_schema"},
    {"The open captures", "SELECT number, time, largest_free_bytes, used_bytes\nFROM captures"},
}};

struct Answer {
    Table table;
    RangeSet marks;
};

Result<Answer> answer(const Scene::Side& side, std::span<const OpenCapture> all, const std::string& statement,
                      Progress& progress) {
    std::vector<CaptureEntry> entries;
    for (const OpenCapture& open : all) {
        entries.push_back(entryFor({open.capture, open.title}, entries.size() + 1));
    }
    return runQuery({side.capture, std::move(entries), side.traced, side.trend}, statement, progress)
        .map([](const Table& table) {
            std::vector<std::size_t> rows(table.rowCount);
            std::iota(rows.begin(), rows.end(), 0);
            return Answer{table, table.rangesOf(rows)};
        });
}

} // namespace

SqlPanel::SqlPanel(ViewState& viewState, QWidget* parent)
    : Panel(viewState, parent), editor_(new QPlainTextEdit(examples[0].statement)),
      runButton_(new QPushButton(tr("Run"))),
      outcome_(faintLabel(tr("Ctrl+Enter runs. The examples list the tables."))),
      table_(makeTable({.name = tr("Query result"),
                        .bar = "size",
                        .emptyText = tr("The result of a query appears here."),
                        .mayDropColumns = false})) {
    editor_->setAccessibleName(tr("SQL query"));
    editor_->setFont(Theme::monospace());
    editor_->setTabChangesFocus(true);
    editor_->setFixedHeight(5 * editor_->fontMetrics().height() + 8);
    outcome_->setObjectName("queryOutcome");
    outcome_->setWordWrap(true);
    outcome_->setMinimumWidth(1);
    QToolButton* const examplesButton = quietButton(makeExamples()->menuAction());
    examplesButton->setPopupMode(QToolButton::InstantPopup);

    auto* const bar = new QHBoxLayout;
    bar->addWidget(runButton_);
    bar->addWidget(outcome_, 1);
    bar->addWidget(examplesButton);
    column().addWidget(editor_);
    column().addLayout(bar);
    column().addWidget(table_, 1);

    new QShortcut(Qt::CTRL | Qt::Key_Return, this, this, &SqlPanel::run, Qt::WidgetWithChildrenShortcut);
    connect(runButton_, &QPushButton::clicked, this, [this] { job_.isRunning() ? job_.cancel() : run(); });
    connect(&job_, &Job::runningChanged, this, [this] {
        runButton_->setText(job_.isRunning() ? tr("Stop") : tr("Run"));
        outcome_->setText(job_.isRunning() ? tr("Running…") : tr("Stopped."));
    });
}

QMenu* SqlPanel::makeExamples() {
    auto* const menu = new QMenu(tr("Examples"), this);
    for (const Example& example : examples) {
        menu->addAction(example.title, this, [this, example] {
            // Insert the example as an edit, so that Undo restores the user's own query.
            editor_->selectAll();
            editor_->insertPlainText(example.statement);
            run();
        });
    }
    return menu;
}

void SqlPanel::run() {
    if (!viewState().scene()) {
        return;
    }
    const auto work = [side = viewState().scene()->sides[viewState().activeSide()],
                       all = viewState().document().captures(), statement = editor_->toPlainText().toStdString()](
                          Progress& progress) { return answer(side, all, statement, progress); };
    job_.start(work, [this, shown = viewState().document().shown()](Result<Answer> result) {
        if (!result) {
            outcome_->setText(toDisplay(result.error().text()));
            return;
        }
        const QString rows = toDisplay(formatCount(result->table.rowCount, "row"));
        table_->load([table = result->table] { return table; });
        if (shown != viewState().document().shown()) {
            outcome_->setText(tr("%1, of the capture that was shown before.").arg(rows));
            return;
        }
        outcome_->setText(result->table.ranges ? tr("%1, marked on the map.").arg(rows)
                                               : tr("%1. Select start or owner to mark the map.").arg(rows));
        viewState().selectAndReveal(std::move(result->marks));
    });
}

} // namespace fragscope::gui

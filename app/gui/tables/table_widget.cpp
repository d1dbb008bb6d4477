#include "app/gui/tables/table_widget.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/session/selection_menu.h"
#include "app/gui/session/view_state.h"
#include "engine/report/writers/writers.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>

#include <numeric>
#include <sstream>

namespace fragscope::gui {
namespace {

/// Qt's selections are lists of ranges, and get slow with many. The map still marks all the selected ranges.
constexpr std::size_t mostRangesFollowed = 500;

Result<void> writeCsvFile(const OutputRequest& request, const Table& table) {
    return OutputFile::claim(request).and_then([&](OutputFile&& output) {
        // Without the byte order mark, Excel does not read the file as UTF-8.
        return output.replaceText([&](std::ostream& file) { writeCsv(file << "\xef\xbb\xbf", table); });
    });
}

} // namespace

TableWidget::TableWidget(TableStyle style, QWidget* parent)
    : QWidget(parent), filter_(new QLineEdit), view_(new TableView(std::move(style))),
      arrangement_{view_->tableStyle().sortBy, view_->tableStyle().descending} {
    filter_->setPlaceholderText(tr("Filter"));
    filter_->setAccessibleName(tr("Filter %1").arg(view_->tableStyle().name));
    filter_->setClearButtonEnabled(true);
    filter_->installEventFilter(this);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(filter_);
    column->addWidget(view_);

    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        arrangement_.filter = text.toStdString();
        rearrange();
    });
    // A click on a heading sorts, and should not also select the column.
    disconnect(view_->horizontalHeader(), &QHeaderView::sectionPressed, view_, nullptr);
    connect(view_->horizontalHeader(), &QHeaderView::sectionClicked, this, &TableWidget::sortBy);
    connect(view_, &TableView::toggleRequested, this, &TableWidget::toggle);
}

void TableWidget::load(std::function<Table()> make) {
    pending_ = std::move(make);
    rearrange();
}

void TableWidget::whenArranged(const std::function<void()>& action) {
    if (arrangeJob_.isRunning()) {
        connect(this, &TableWidget::contentChanged, this, action, Qt::SingleShotConnection);
    } else {
        action();
    }
}

void TableWidget::rearrange() {
    const auto make = pending_ ? pending_ : [table = view_->rows().table()] { return table; };
    const auto work = [make, arrangement = arrangement_,
                       bars = std::array{view_->tableStyle().bar, view_->tableStyle().secondBar}](Progress& progress) {
        return ArrangedTable::make(make(), arrangement, bars, progress);
    };
    arrangeJob_.start(work, [this](ArrangedTable content) {
        pending_ = nullptr;
        view_->setContent(std::move(content));
        followSelection();
        followHover();
        Q_EMIT contentChanged();
    });
}

void TableWidget::sortBy(int column) {
    const Column& chosen = view_->rows().table().columns[column];
    // Figures sort in descending order first, since users usually look for the largest.
    const bool largestFirst = isNumeric(chosen.format) && chosen.format != Format::Number;
    arrangement_.descending = arrangement_.sortBy == chosen.key ? !arrangement_.descending : largestFirst;
    arrangement_.sortBy = chosen.key;
    rearrange();
}

void TableWidget::toggle(int position) {
    const std::uint64_t identity = view_->rows().identityOf(position);
    if (arrangement_.expanded.erase(identity) == 0) {
        arrangement_.expanded.insert(identity);
    }
    rearrange();
}

std::vector<std::size_t> TableWidget::selectedRows() const {
    std::vector<std::size_t> rows;
    std::ranges::transform(view_->selectedPositions(), std::back_inserter(rows),
                           [this](int p) { return view_->rows().rowOf(p); });
    return rows;
}

void TableWidget::copy() const {
    const std::vector<std::size_t> selected = selectedRows();
    std::ostringstream text;
    writeTabSeparated(text, view_->rows().table().extract(view_->visibleColumns(),
                                                          selected.empty() ? view_->rows().content().rows : selected));
    QApplication::clipboard()->setText(QString::fromStdString(text.str()));
}

void TableWidget::exportCsv() {
    std::vector<std::size_t> columns(view_->rows().table().columns.size());
    std::iota(columns.begin(), columns.end(), 0);
    const Table table = view_->rows().table().extract(columns, view_->rows().content().rows);
    const QString path = askWhereToSave(this, tr("Export as CSV"), view_->tableStyle().name, tr("CSV files"), "csv");
    if (path.isEmpty()) {
        return;
    }
    const auto work = [table, request = confirmedOutput(path, FileKind::Csv)](Progress&) {
        return writeCsvFile(request, table);
    };
    exportJob_.start(work, [this](const Result<void>& result) {
        if (!result) {
            showError(this, result.error());
        }
    });
}

void TableWidget::linkTo(ViewState& viewState) {
    viewState_ = &viewState;
    connect(view_, &TableView::selectionEdited, this, &TableWidget::selectOnMap);
    connect(view_, &TableView::activated, this, [this](const QModelIndex& index) {
        const std::size_t row = view_->rows().rowOf(index.row());
        viewState_->zoomTo(view_->rows().table().rangesOf({&row, 1}).hull());
    });
    connect(&viewState, &ViewState::hoverChanged, this, &TableWidget::followHover);
    connect(&viewState, &ViewState::selectionChanged, this, [this](const QObject* origin) {
        selectionStale_ = origin != this;
        followSelection();
    });
}

void TableWidget::selectOnMap() {
    selectJob_.start([table = view_->rows().table(), rows = selectedRows()](Progress&) { return table.rangesOf(rows); },
                     [this](RangeSet ranges) { viewState_->selectAndReveal(std::move(ranges), this); });
}

void TableWidget::followSelection() {
    if (viewState_ == nullptr || !selectionStale_ || !isVisible() || pending_ || view_->rows().columnCount() == 0) {
        return;
    }
    selectionStale_ = false;
    const auto ranges = viewState_->selection()->ranges();
    std::vector<int> positions;
    for (const Range range : ranges.first(std::min(ranges.size(), mostRangesFollowed))) {
        if (const auto position = view_->rows().positionAt(range.start)) {
            positions.push_back(*position);
        }
    }
    std::ranges::sort(positions);
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
    view_->selectPositions(positions);
    if (!positions.empty()) {
        view_->scrollToPosition(positions.front());
    }
}

void TableWidget::followHover() {
    if (viewState_ && isVisible()) {
        const std::optional<MapHit>& hover = viewState_->hover();
        view_->mark(hover ? view_->rows().positionAt(hover->address) : std::nullopt);
    }
}

bool TableWidget::eventFilter(QObject* watched, QEvent* event) {
    // The arrow keys move through the rows while the focus stays in the filter box.
    if (event->type() == QEvent::KeyPress) {
        const int key = static_cast<QKeyEvent*>(event)->key();
        if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
            return QApplication::sendEvent(view_, event);
        }
    }
    return QWidget::eventFilter(watched, event);
}

void TableWidget::addCellActions(QMenu& menu) const {
    const std::size_t row = selectedRows().front();
    for (const Column& column : view_->rows().table().columns) {
        if (const Cell cell = column.cell(row);
            !cell.isNull() && (column.format == Format::Path || column.format == Format::Hex)) {
            const QString text = QString::fromStdString(cell.text() ? *cell.text() : displayText(cell, column.format));
            menu.addAction(tr("Copy: %1").arg(plainMenuText(toDisplay(column.title))),
                           [text] { QApplication::clipboard()->setText(text); });
        }
    }
}

void TableWidget::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu(this);
    menu.addAction(view_->selectedPositions().size() == 1 ? tr("&Copy row") : tr("&Copy rows"), this,
                   &TableWidget::copy);
    if (!view_->selectedPositions().empty()) {
        viewState_ != nullptr && view_->rows().table().ranges ? addSelectionActions(menu, *viewState_)
                                                              : addCellActions(menu);
    }
    menu.addSeparator();
    menu.addAction(tr("Select &all"), view_, &TableView::selectAll);
    menu.addAction(tr("&Export as CSV…"), this, &TableWidget::exportCsv);
    menu.addSeparator();
    QMenu* const sortMenu = menu.addMenu(tr("&Sort by"));
    for (const std::size_t column : view_->visibleColumns()) {
        sortMenu->addAction(plainMenuText(toDisplay(view_->rows().table().columns[column].title)),
                            [this, column] { sortBy(static_cast<int>(column)); });
    }
    view_->addColumnChoices(*menu.addMenu(tr("Co&lumns")));
    menu.exec(event->globalPos());
}

void TableWidget::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    followSelection();
    followHover();
}

} // namespace fragscope::gui

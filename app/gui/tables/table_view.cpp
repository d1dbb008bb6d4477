#include "app/gui/tables/table_view.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/tables/table_delegate.h"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace fragscope::gui {
namespace {

constexpr int rowsMeasured = 60;
/// The stretch column shrinks for the others down to this width, or to its content if that is narrower.
constexpr int narrowestStretch = 120;
constexpr std::size_t fewestColumns = 2;
constexpr int widestColumn = 260;

} // namespace

TableView::TableView(TableStyle style, QWidget* parent) : QTableView(parent), style_(std::move(style)) {
    setModel(&model_);
    setItemDelegate(new TableDelegate(*this));
    setAccessibleName(style_.name);
    setSelectionBehavior(SelectRows);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollMode(ScrollPerItem);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);

    QHeaderView* const header = horizontalHeader();
    header->setHighlightSections(false);
    header->setResizeContentsPrecision(rowsMeasured);
    connect(header, &QHeaderView::sectionResized, this, [this] { userSetWidths_ = userSetWidths_ || !adjusting_; });
    connect(this, &TableView::clicked, this, [this](const QModelIndex& index) {
        if (isLink(index)) {
            Q_EMIT linkFollowed(index.row());
        }
    });
    connect(this, &TableView::activated, this, [this](const QModelIndex& index) {
        if (!isLink(index) || QApplication::mouseButtons() == Qt::NoButton) {
            Q_EMIT linkFollowed(index.row());
        }
    });
}

void TableView::setContent(ArrangedTable content) {
    const QScopedValueRollback guard(adjusting_, true);
    const auto identityAt = [this](int position) {
        return position < 0 ? std::nullopt : std::optional(model_.identityOf(position));
    };
    std::unordered_set<std::uint64_t> selected;
    std::ranges::transform(selectedPositions(), std::inserter(selected, selected.end()),
                           [this](int p) { return model_.identityOf(p); });
    const auto current = identityAt(currentIndex().row());
    const Arrangement& was = model_.content().arrangement;
    const bool reordered = was.sortBy != content.arrangement.sortBy || was.descending != content.arrangement.descending;
    // A table that is scrolled to the top stays there, so that new first rows are visible.
    const auto top = verticalScrollBar()->value() == 0 || reordered ? std::nullopt : identityAt(rowAt(0));

    marked_.reset();
    const bool sameColumns = model_.hasColumnsOf(content.table) && model_.table().brief == content.table.brief;
    model_.setContent(std::move(content));
    if (!sameColumns) {
        setUpColumns();
    }
    updateGeometries();
    if (reordered) {
        scrollToTop();
    }
    std::vector<int> positions;
    for (int position = 0; position < model_.rowCount() && (current || top || !selected.empty()); ++position) {
        const std::uint64_t identity = model_.identityOf(position);
        if (selected.contains(identity)) {
            positions.push_back(position);
        }
        if (identity == top) {
            verticalScrollBar()->setValue(position);
        }
        if (identity == current) {
            setAutoScroll(false);
            selectionModel()->setCurrentIndex(model_.index(position, horizontalHeader()->logicalIndex(0)),
                                              QItemSelectionModel::NoUpdate);
            setAutoScroll(true);
        }
    }
    selectPositions(positions);
    fitColumns();
}

std::vector<int> TableView::selectedPositions() const {
    std::vector<int> positions;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int position = range.top(); position <= range.bottom(); ++position) {
            positions.push_back(position);
        }
    }
    std::ranges::sort(positions);
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
    return positions;
}

void TableView::selectPositions(std::span<const int> positions) {
    const QScopedValueRollback guard(adjusting_, true);
    QItemSelection selection;
    for (std::size_t first = 0, last = 0; first < positions.size(); first = ++last) {
        while (last + 1 < positions.size() && positions[last + 1] == positions[last] + 1) {
            ++last;
        }
        selection.select(model_.index(positions[first], 0), model_.index(positions[last], model_.columnCount() - 1));
    }
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
}

void TableView::mark(std::optional<int> position) {
    if (std::exchange(marked_, position) != position) {
        viewport()->update();
        if (position) {
            scrollToPosition(*position);
        }
    }
}

void TableView::scrollToPosition(int position) {
    const int top = rowViewportPosition(position);
    if (top < 0 || top + rowHeight(position) > viewport()->height()) {
        verticalScrollBar()->setValue(position - verticalScrollBar()->pageStep() / 2);
    }
}

std::size_t TableView::columnWith(const ArrangedTable::Bar& bar) const {
    const auto stretch = model_.table().columnIndex(style_.stretch);
    return stretch && stretch == horizontalHeader()->logicalIndex(0) && style_.secondBar.empty() ? *stretch
                                                                                                 : bar.column;
}

bool TableView::isDimmed(int position) const {
    const auto column = model_.table().columnIndex(style_.enabledBy);
    return column && model_.cellAt(model_.index(position, static_cast<int>(*column))) == Cell(false);
}

bool TableView::isLink(const QModelIndex& index) const {
    return model_.table().columns[index.column()].key == style_.link && !model_.cellAt(index).isNull() &&
           !isDimmed(index.row());
}

std::vector<std::size_t> TableView::visibleColumns() const {
    std::vector<std::size_t> columns;
    for (int place = 0; place < model_.columnCount(); ++place) {
        if (const int column = horizontalHeader()->logicalIndex(place); !isColumnHidden(column)) {
            columns.push_back(column);
        }
    }
    return columns;
}

void TableView::setUpColumns() {
    QHeaderView* const header = horizontalHeader();
    const std::vector<std::string>& shown = style_.columns.empty() ? model_.table().brief : style_.columns;
    userSetWidths_ = false;
    squeezedOut_.emplace();
    for (int column = 0; column < model_.columnCount(); ++column) {
        header->setSectionHidden(column, false);
        header->resizeSection(column, 0);
        header->setSectionHidden(column, !shown.empty());
    }
    int place = 0;
    for (const std::string& key : shown) {
        if (const auto column = model_.table().columnIndex(key)) {
            header->showSection(static_cast<int>(*column));
            header->moveSection(header->visualIndex(static_cast<int>(*column)), place++);
        }
    }
}

// Fitting never narrows a column, except the stretch column, so that a live table does not jitter.
void TableView::fitColumns() {
    if (userSetWidths_ || model_.columnCount() == 0) {
        return;
    }
    const QScopedValueRollback guard(adjusting_, true);
    for (const int column : squeezedOut_.value_or(std::vector<int>())) {
        showColumn(column);
    }
    const std::vector<std::size_t> columns = visibleColumns();
    const auto stretch = static_cast<int>(model_.table().columnIndex(style_.stretch).value_or(columns.back()));
    int left = viewport()->width();
    for (const std::size_t index : columns) {
        if (const auto column = static_cast<int>(index); column != stretch) {
            const int title =
                fontMetrics().horizontalAdvance(model_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
            const int wanted =
                std::max(title + 2 * TableDelegate::padding, std::min(sizeHintForColumn(column), widestColumn));
            const std::string& key = model_.table().columns[index].key;
            const bool hasOwnBar = !style_.secondBar.empty() && (key == style_.bar || key == style_.secondBar);
            setColumnWidth(column, std::max({columnWidth(column), wanted, hasOwnBar ? 2 * wanted : 0}));
            left -= columnWidth(column);
        }
    }
    const int least = std::min(sizeHintForColumn(stretch), narrowestStretch);
    if (squeezedOut_) {
        std::vector<int>& hidden = squeezedOut_.emplace();
        for (std::size_t place = columns.size() - 1;
             left < least && place >= fewestColumns && style_.mayDropColumns && isVisible(); --place) {
            if (const auto column = static_cast<int>(columns[place]); column != stretch) {
                left += columnWidth(column);
                hideColumn(column);
                hidden.push_back(column);
            }
        }
    }
    setColumnWidth(stretch, std::max(left, least));
}

void TableView::addColumnChoices(QMenu& menu) {
    for (int column = 0; column < model_.columnCount(); ++column) {
        QAction* const action =
            menu.addAction(plainMenuText(toDisplay(model_.table().columns[column].title)), [this, column](bool shown) {
                const QScopedValueRollback guard(adjusting_, true);
                squeezedOut_.reset();
                setColumnHidden(column, !shown);
                fitColumns();
            });
        action->setCheckable(true);
        action->setChecked(!isColumnHidden(column));
        action->setEnabled(horizontalHeader()->visualIndex(column) != 0);
    }
}

void TableView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    if (!adjusting_) {
        Q_EMIT selectionEdited();
    }
}

void TableView::keyPressEvent(QKeyEvent* event) {
    const int position = currentIndex().row();
    const bool opens = event->key() == Qt::Key_Right;
    if ((opens || event->key() == Qt::Key_Left) && position >= 0 && model_.hasChildRows(position) &&
        model_.isExpanded(position) != opens) {
        Q_EMIT toggleRequested(position);
    } else {
        QTableView::keyPressEvent(event);
    }
}

bool TableView::togglesAt(QPoint point) {
    const int position = rowAt(point.y());
    const bool onArrow = point.x() + horizontalOffset() < TableDelegate::padding + TableDelegate::arrowWidth;
    if (position < 0 || !onArrow || !model_.hasChildRows(position)) {
        return false;
    }
    Q_EMIT toggleRequested(position);
    return true;
}

void TableView::mousePressEvent(QMouseEvent* event) {
    if (!togglesAt(event->pos())) {
        QTableView::mousePressEvent(event);
    }
}

void TableView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (!togglesAt(event->pos())) {
        QTableView::mouseDoubleClickEvent(event);
    }
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    const Colours& colours = Theme::current().colours();
    QPainter painter(viewport());
    if (model_.rowCount() == 0) {
        const bool filtered = model_.table().rowCount > 0;
        painter.setPen(toColor(colours.faintInk));
        painter.drawText(viewport()->rect().adjusted(16, 24, -16, 0), Qt::AlignHCenter | Qt::TextWordWrap,
                         filtered ? tr("Nothing matches the filter.") : style_.emptyText);
    } else if (marked_) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(toColor(colours.ink));
        painter.drawRoundedRect(
            QRectF(0.5, rowViewportPosition(*marked_) + 0.5, viewport()->width() - 1, rowHeight(*marked_) - 1), 4, 4);
    }
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

} // namespace fragscope::gui

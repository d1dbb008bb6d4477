#pragma once

#include "app/gui/tables/table_model.h"

#include <QTableView>

namespace fragscope::gui {

/// The layout of one table. Columns are named by their keys.
struct TableStyle {
    /// The name for screen readers and for an exported file.
    QString name;
    /// The columns shown initially, in order. Empty means the table's brief columns.
    std::vector<std::string> columns;
    /// The column that takes the remaining width.
    std::string stretch;
    std::string bar;
    /// With two bars, each is drawn in its own column.
    std::string secondBar;
    std::string sortBy;
    bool descending = false;
    /// A row is greyed when this column is false.
    std::string enabledBy;
    QString emptyText;
    /// A click on this column, or Enter on its row, emits linkFollowed().
    std::string link;
    /// The last columns are hidden if the table would otherwise scroll sideways.
    bool mayDropColumns = true;
};

/// The rows and columns on screen. Selection and scroll position follow the rows through a refresh.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(TableStyle style, QWidget* parent = nullptr);

    const TableStyle& tableStyle() const { return style_; }
    const TableModel& rows() const { return model_; }
    void setContent(ArrangedTable content);

    /// In ascending order.
    std::vector<int> selectedPositions() const;
    /// Does not emit selectionEdited().
    void selectPositions(std::span<const int> positions);
    /// Outlines the row that the pointer is over on the map, and scrolls to it.
    void mark(std::optional<int> position);
    std::optional<int> marked() const { return marked_; }
    void scrollToPosition(int position);
    void addColumnChoices(QMenu& menu);
    /// The column in which a bar is drawn. A table's only bar goes in the stretch column if that comes first, where it
    /// is easier to read. Any other bar goes in the column of its values.
    std::size_t columnWith(const ArrangedTable::Bar& bar) const;
    bool isDimmed(int position) const;
    bool isLink(const QModelIndex& index) const;
    std::vector<std::size_t> visibleColumns() const;

Q_SIGNALS:
    void selectionEdited();
    void toggleRequested(int position);
    void linkFollowed(int position);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void setUpColumns();
    void fitColumns();
    bool togglesAt(QPoint point);

    TableStyle style_;
    TableModel model_;
    std::optional<int> marked_;
    /// Set while the view adjusts itself, to tell those changes from the user's.
    bool adjusting_ = false;
    bool userSetWidths_ = false;
    /// The last columns, which are hidden only for lack of room. Unset once the user has chosen the columns.
    std::optional<std::vector<int>> squeezedOut_;
};

} // namespace fragscope::gui

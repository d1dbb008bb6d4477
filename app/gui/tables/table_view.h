#pragma once

#include "app/gui/tables/table_model.h"

#include <QTableView>

namespace fragscope::gui {

/// How one table is laid out, by column keys.
struct TableStyle {
    /// For screen readers, and the name of an exported file.
    QString name;
    /// Shown at first, in order. Empty means the table's brief columns.
    std::vector<std::string> columns;
    /// Takes the width that is left over.
    std::string stretch;
    std::string bar;
    /// With two, each is drawn in its own column.
    std::string secondBar;
    std::string sortBy;
    bool descending = false;
    /// A row is greyed when this column is false.
    std::string enabledBy;
    QString emptyText;
};

/// The rows and columns on screen. Selection and scroll position follow the rows through a refresh.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(TableStyle style, QWidget* parent = nullptr);

    const TableStyle& tableStyle() const { return style_; }
    const TableModel& rows() const { return model_; }
    void setContent(ArrangedTable content);

    /// Positions, ascending.
    std::vector<int> selectedPositions() const;
    /// Without selectionEdited().
    void selectPositions(std::span<const int> positions);
    /// Outlines the row that the pointer is over on the map, and scrolls to it.
    void mark(std::optional<int> position);
    std::optional<int> marked() const { return marked_; }
    void scrollToPosition(int position);
    void addColumnChoices(QMenu& menu);
    /// For a table's only bar, the first column if it is the wide one, as bars read better there; else that of its
    /// values.
    std::size_t columnWith(const ArrangedTable::Bar& bar) const;
    bool isDimmed(int position) const;
    std::vector<std::size_t> visibleColumns() const;

Q_SIGNALS:
    void selectionEdited();
    void toggleRequested(int position);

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
    /// Set while the view changes itself, to tell that from the user's doing.
    bool adjusting_ = false;
    bool userSetWidths_ = false;
};

} // namespace fragscope::gui

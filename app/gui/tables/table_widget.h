#pragma once

#include "app/gui/common/job.h"
#include "app/gui/tables/table_view.h"

class QLineEdit;
class QMenu;

namespace fragscope::gui {

class ViewState;

/// A table that sorts, filters, copies and exports, with the work done off the UI thread.
class TableWidget : public QWidget {
    Q_OBJECT

public:
    explicit TableWidget(TableStyle style, QWidget* parent = nullptr);

    /// `make` runs on another thread, and must own all that it uses.
    void load(std::function<Table()> make);
    /// Calls `action` once the rows on screen have caught up with the filter and the last load.
    void whenArranged(const std::function<void()>& action);
    /// Links the table to the map: selected rows are marked on the map, and the map's selection marks rows.
    void linkTo(ViewState& viewState);

    TableView& view() const { return *view_; }
    QLineEdit& filterBox() const { return *filter_; }
    /// Copies the selected rows as tab-separated text, or all rows if none is selected.
    void copy() const;

    bool eventFilter(QObject* watched, QEvent* event) override;

Q_SIGNALS:
    void contentChanged();

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void rearrange();
    void sortBy(int column);
    void toggle(int position);
    void exportCsv();
    /// For a row that stands for nothing on the map: copying its addresses and paths.
    void addCellActions(QMenu& menu) const;
    std::vector<std::size_t> selectedRows() const;
    void selectOnMap();
    void followSelection();
    void followHover();

    QLineEdit* filter_;
    TableView* view_;
    ViewState* viewState_ = nullptr;
    Arrangement arrangement_;
    /// The function passed to load(), kept until its table has arrived.
    std::function<Table()> pending_;
    /// True if the map's selection changed while the rows were hidden or not loaded yet.
    bool selectionStale_ = true;
    Job arrangeJob_;
    Job selectJob_;
    Job exportJob_;
};

} // namespace fragscope::gui

#pragma once

#include <QAbstractItemDelegate>

namespace fragscope::gui {

class TableView;

/// Draws a cell: its text, a bar for its share, and in the first column an arrow for children and a swatch.
class TableDelegate : public QAbstractItemDelegate {
public:
    static constexpr int padding = 5;
    static constexpr int arrowWidth = 14;

    explicit TableDelegate(TableView& view);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    int leadWidth(const QModelIndex& index) const;
    void paintLead(QPainter& painter, QRect rect, int position) const;
    void paintBar(QPainter& painter, QRect rect, const QModelIndex& index, std::int64_t full) const;

    TableView& view_;
};

} // namespace fragscope::gui

#include "app/gui/tables/table_delegate.h"

#include "app/gui/common/theme.h"
#include "app/gui/tables/table_view.h"

#include <QHeaderView>
#include <QPainter>

namespace fragscope::gui {
namespace {

QFont fontOf(const QStyleOptionViewItem& option, const QModelIndex& index) {
    const QVariant font = index.data(Qt::FontRole);
    return font.isValid() ? font.value<QFont>() : option.font;
}

} // namespace

TableDelegate::TableDelegate(TableView& view) : QAbstractItemDelegate(&view), view_(view) {}

int TableDelegate::leadWidth(const QModelIndex& index) const {
    const TableModel& rows = view_.rows();
    if (view_.horizontalHeader()->visualIndex(index.column()) != 0) {
        return 0;
    }
    constexpr int deepestIndent = 12;
    const int depth = rows.table().parent ? std::min(rows.content().depths[index.row()], deepestIndent) : 0;
    return depth * arrowWidth + (rows.table().children ? arrowWidth : 0) +
           (rows.isChild(index.row()) ? arrowWidth : 0) + (rows.table().type ? swatchWidth : 0);
}

QSize TableDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const QFontMetrics metrics(fontOf(option, index));
    return {leadWidth(index) + metrics.horizontalAdvance(index.data().toString()) + 2 * padding + 1, metrics.height()};
}

void TableDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const Theme& theme = Theme::current();
    const TableModel& rows = view_.rows();
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->fillRect(option.rect, theme.tint(theme.colours().selection, view_.hasFocus() ? 0.22 : 0.15));
    }
    QRect inside = option.rect.adjusted(padding, 0, -padding, 0);
    if (const int lead = leadWidth(index); lead > 0) {
        paintLead(*painter, QRect(inside.topLeft(), QSize(lead, inside.height())), index.row());
        inside.setLeft(inside.left() + lead);
    }
    for (const ArrangedTable::Bar& bar : rows.content().bars) {
        if (std::cmp_equal(view_.columnWith(bar), index.column())) {
            paintBar(*painter, inside.adjusted(-3, 3, 3, -3), index.siblingAtColumn(static_cast<int>(bar.column)),
                     bar.full);
        }
    }

    const Cell cell = rows.cellAt(index);
    const bool faint = cell.isNull() || cell == Cell(0) || view_.isDimmed(index.row());
    const bool isPath = rows.table().columns[index.column()].format == Format::Path;
    painter->setFont(fontOf(option, index));
    const Rgb ink = view_.isLink(index) ? theme.colours().selection : theme.colours().ink;
    painter->setPen(toColor(faint ? theme.colours().faintInk : ink));
    painter->drawText(inside, index.data(Qt::TextAlignmentRole).toInt(),
                      painter->fontMetrics().elidedText(index.data().toString(),
                                                        isPath ? Qt::ElideLeft : Qt::ElideRight, inside.width()));
    painter->restore();
}

void TableDelegate::paintLead(QPainter& painter, QRect rect, int position) const {
    const Colours& colours = Theme::current().colours();
    const TableModel& rows = view_.rows();
    if (rows.hasChildRows(position)) {
        const QPolygonF closed({{-2, -4}, {2, 0}, {-2, 4}});
        const QPolygonF open({{-4, -2}, {0, 2}, {4, -2}});
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(toColor(colours.faintInk), 1.5));
        painter.drawPolyline(
            (rows.isExpanded(position) ? open : closed).translated(rect.left() + 4, rect.center().y() + 1));
    }
    if (rows.table().parent) {
        const QPoint corner(rect.right() - arrowWidth + 4, rect.center().y());
        painter.setPen(Theme::current().shade(0.3));
        painter.drawPolyline(
            QPolygon({QPoint(corner.x(), rect.top() + 2), corner, corner + QPoint(arrowWidth / 2, 0)}));
    }
    if (rows.table().type) {
        rect.setLeft(rect.right() - swatchWidth + 1);
        paintSwatch(painter, rect, colours.of(rows.table().type(rows.rowOf(position))));
    }
}

void TableDelegate::paintBar(QPainter& painter, QRect rect, const QModelIndex& index, std::int64_t full) const {
    const Theme& theme = Theme::current();
    const TableModel& rows = view_.rows();
    const Cell cell = rows.cellAt(index);
    if (!cell.integer() || std::abs(*cell.integer()) > full || full == 0) {
        return;
    }
    const double share = std::abs(static_cast<double>(*cell.integer()) / static_cast<double>(full));
    Rgb colour = theme.colours().selection;
    if (rows.table().type) {
        const Type type = rows.table().type(rows.rowOf(index.row()));
        colour = type >= Type::Unusable ? theme.colours().largestFree : theme.colours().of(type);
    }
    QColor translucent = toColor(colour);
    translucent.setAlphaF(0.26F);
    rect.setWidth(qRound(share * rect.width()));
    painter.fillRect(rect, translucent);
}

} // namespace fragscope::gui

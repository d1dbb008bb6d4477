#include "app/gui/map/legend.h"

#include "app/gui/common/flow.h"
#include "app/gui/common/theme.h"

#include <QPainter>

namespace fragscope::gui {
namespace {

constexpr int itemGap = 11;
constexpr int longestLegendName = 150;

} // namespace

Legend::Legend(QWidget* parent) : QWidget(parent) {
    setFont(Theme::font(0.92));
    setAccessibleName(tr("Legend"));
    setToolTip(tr("Hatched runs are folded: drawn smaller than they are.\nSide by side, what did not change is paler, "
                  "small changes are ringed,\nand changed reserved space is tinted."));
}

void Legend::setContent(const std::vector<LegendEntry>& colours, bool folded, bool comparing) {
    const Colours& theme = Theme::current().colours();
    items_.clear();
    for (const LegendEntry& entry : colours) {
        items_.push_back({fontMetrics().elidedText(toDisplay(entry.name), Qt::ElideMiddle, longestLegendName),
                          Mark::Fill, entry.colour});
    }
    items_.push_back({tr("Largest free"), Mark::Outline, theme.largestFree});
    if (folded) {
        items_.push_back({tr("Folded"), Mark::Hatch, theme.faintInk});
    }
    if (comparing) {
        items_.push_back({tr("Changed"), Mark::Ring, theme.change});
    }
    updateGeometry();
    update();
}

std::vector<QRect> Legend::layOut(int width) const {
    Flow flow(width, fontMetrics().height() + 4, itemGap);
    for (const Item& item : items_) {
        flow.add(swatchWidth - 2 + fontMetrics().horizontalAdvance(item.name));
    }
    return flow.boxes;
}

int Legend::heightForWidth(int width) const {
    return items_.empty() ? 0 : layOut(width).back().bottom() + 1;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    const Colours& theme = Theme::current().colours();
    const std::vector<QRect> rects = layOut(width());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < items_.size(); ++i) {
        const Item& item = items_[i];
        const QRectF mark(rects[i].left() + 1, rects[i].center().y() - 4, 9, 9);
        painter.setPen(QPen(toColor(item.colour), item.mark == Mark::Hatch ? 1 : 2));
        switch (item.mark) {
        case Mark::Fill: paintSwatch(painter, rects[i], item.colour); break;
        case Mark::Outline: painter.drawRect(mark); break;
        case Mark::Ring: painter.drawEllipse(mark); break;
        case Mark::Hatch:
            paintSwatch(painter, rects[i], theme.free);
            painter.drawLine(mark.bottomLeft(), mark.topRight());
            break;
        }
        painter.setPen(toColor(theme.ink));
        painter.drawText(rects[i].adjusted(swatchWidth - 2, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip, item.name);
    }
}

} // namespace fragscope::gui

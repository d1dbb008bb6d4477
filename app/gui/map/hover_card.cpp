#include "app/gui/map/hover_card.h"

#include "app/gui/common/theme.h"

#include <QPainter>

namespace fragscope::gui {
namespace {

constexpr int padding = 11;
constexpr int lineGap = 3;
constexpr int tagGap = 20;
constexpr int widest = 420;
constexpr QPoint offsetFromCell(14, 8);

using Line = HoverText::Line;
using Style = HoverText::Style;

QFont fontOf(Style style) {
    if (style == Style::Addresses) {
        return Theme::monospace();
    }
    return style == Style::Title ? Theme::font(1.1, QFont::DemiBold) : Theme::font();
}

int heightOf(const Line& line) {
    const QFontMetrics metrics(fontOf(line.style));
    return line.wraps() ? metrics.boundingRect(0, 0, widest, 0, Qt::TextWordWrap, line.text).height()
                        : metrics.height();
}

} // namespace

HoverCard::HoverCard(QWidget* map) : QWidget(map) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
}

void HoverCard::showFor(const Scene& scene, const MapHit& hit) {
    content_ = hoverTextFor(scene, hit);
    QSize size(0, -lineGap);
    for (const Line& line : content_.lines) {
        const QFontMetrics metrics(fontOf(line.style));
        const int tagWidth = line.style == Style::Title ? tagGap + fontMetrics().horizontalAdvance(content_.tag) : 0;
        size = {std::max(size.width(), metrics.horizontalAdvance(line.text) + tagWidth + 2),
                size.height() + heightOf(line) + lineGap};
    }
    size = QSize(std::min(size.width(), widest), size.height()) + QSize(2 * padding, 2 * padding);

    // Place the card below the row if it fits, else above, so that it never hides the block.
    const QRect room = parentWidget()->rect();
    const int below = hit.rect.bottom() + offsetFromCell.y();
    const int top =
        below + size.height() <= room.bottom() ? below : hit.rect.top() - offsetFromCell.y() - size.height();
    const int left = std::min(hit.rect.right() + offsetFromCell.x(), room.right() - size.width());
    setGeometry({QPoint(std::max(left, 0), std::max(top, 0)), size});
    setAccessibleName(text());
    show();
    update();
}

void HoverCard::paintEvent(QPaintEvent* /*event*/) {
    const Colours dark = Colours::dark();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(toColor(dark.reserved));
    painter.setBrush(toColor(dark.free));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);

    QRect rest = rect().adjusted(padding, padding, -padding, -padding);
    const QColor faint = toColor(blend(dark.faintInk, dark.ink, 0.3));
    painter.setPen(faint);
    painter.drawText(rest.adjusted(0, 1, 0, 0), Qt::AlignRight | Qt::AlignTop, content_.tag);
    for (const Line& line : content_.lines) {
        const int width =
            rest.width() - (line.style == Style::Title ? tagGap + fontMetrics().horizontalAdvance(content_.tag) : 0);
        painter.setFont(fontOf(line.style));
        const bool isFaint = line.style == Style::Faint || line.style == Style::Path || line.style == Style::Note;
        painter.setPen(isFaint ? faint : toColor(dark.ink));
        if (line.wraps()) {
            painter.drawText(rest, Qt::AlignTop | Qt::TextWordWrap, line.text);
        } else {
            painter.drawText(rest, Qt::AlignTop,
                             painter.fontMetrics().elidedText(
                                 line.text, line.style == Style::Path ? Qt::ElideLeft : Qt::ElideMiddle, width));
        }
        rest.setTop(rest.top() + heightOf(line) + lineGap);
    }
}

} // namespace fragscope::gui

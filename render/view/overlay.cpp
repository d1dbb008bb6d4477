#include "engine/base/units.h"
#include "render/view/canvas.h"

#include <QPainter>

namespace fragscope {
namespace {

constexpr int labelPadding = 3;
constexpr int ringDiameter = 26;

void paintRuler(QPainter& painter, const MapFrame& frame) {
    const Grid grid = frame.geometry.grid();
    painter.setFont(frame.fonts.ruler);
    painter.setPen(toColor(frame.colours.faintInk));
    for (std::size_t row = 0; row < frame.rowStarts.size(); row += grid.rows > 16 ? 2 : 1) {
        const QRect first = frame.geometry.rectOf(0, {row * grid.columns, row * grid.columns + 1});
        painter.drawText(QRect(0, first.top(), first.left(), first.height()), Qt::AlignVCenter | Qt::TextDontClip,
                         QString::fromStdString(formatAddress(frame.rowStarts[row], frame.addressDigits).substr(2)));
    }
}

void paintTitle(QPainter& painter, const MapFrame& frame, std::size_t pane) {
    const QRect area = frame.geometry.area(pane);
    painter.setFont(frame.fonts.title);
    painter.setPen(toColor(frame.panes[pane].active ? frame.colours.ink : frame.colours.faintInk));
    painter.drawText(QRect(area.left(), 0, area.width(), area.top()), Qt::AlignTop | Qt::TextDontClip,
                     painter.fontMetrics().elidedText(frame.panes[pane].title, Qt::ElideRight, area.width()));
}

void paintHeadings(QPainter& painter, const MapFrame& frame, std::size_t pane) {
    constexpr int gap = 10;
    const std::size_t columns = frame.geometry.grid().columns;
    const QFontMetrics nameMetrics(frame.fonts.title);
    const QFontMetrics noteMetrics(frame.fonts.label);
    for (const Heading& heading : frame.panes[pane].headings) {
        const QRect row = frame.geometry.rectOf(pane, {heading.room.last - columns, heading.room.last});
        const int baseline = row.bottom() - 4;
        const QString note = QString::fromStdString(heading.note);
        const int noteWidth = noteMetrics.horizontalAdvance(note) + gap;
        const QString name =
            nameMetrics.elidedText(QString::fromStdString(heading.name), Qt::ElideRight, row.width() - noteWidth);
        const int nameWidth = nameMetrics.horizontalAdvance(name);
        painter.setFont(frame.fonts.title);
        painter.setPen(toColor(frame.colours.ink));
        painter.drawText(row.left(), baseline, name);
        painter.setFont(frame.fonts.label);
        painter.setPen(toColor(frame.colours.faintInk));
        painter.drawText(row.left() + nameWidth + gap, baseline, note);
        const int scaleWidth = noteMetrics.horizontalAdvance(frame.cellNote);
        if (&heading == &frame.panes.back().headings.front() &&
            nameWidth + noteWidth + gap + scaleWidth < row.width()) {
            painter.drawText(row.right() - scaleWidth, baseline, frame.cellNote);
        }
    }
}

void paintPointerMark(QPainter& painter, QRect cell, Rgb colour) {
    const QRect mark = cell.adjusted(-3, -2, 3, 1);
    for (const QRect side :
         {QRect(mark.topLeft(), QSize(mark.width(), 2)), mark.adjusted(0, mark.height() - 2, 0, 0),
          QRect(mark.topLeft(), QSize(2, mark.height())), mark.adjusted(mark.width() - 2, 0, 0, 0)}) {
        painter.fillRect(side, toColor(colour));
    }
}

void paintLabels(QPainter& painter, const MapFrame& frame, std::size_t pane) {
    painter.setFont(frame.fonts.label);
    const QFontMetrics metrics = painter.fontMetrics();
    for (const Label& label : frame.panes[pane].labels) {
        const QRect room = frame.geometry.rectOf(pane, label.room);
        const Rgb behind =
            frame.panes[pane].shading.texels[(label.room.first + label.room.last) / 2].average(frame.colours);
        const Rgb faintInk =
            label.isLargestFree ? frame.colours.largestFree : blend(frame.colours.faintInk, frame.colours.ink, 0.25);
        for (const std::string& candidate : label.texts) {
            const QString text = QString::fromStdString(candidate);
            if (const int width = metrics.horizontalAdvance(text); width + 2 * labelPadding <= room.width()) {
                const int left = room.left() + (room.width() - width) / 2;
                // No single text colour is readable over both light and dark pages, or dividers, so such a label gets a
                // backing.
                const auto under = std::span(frame.panes[pane].shading.texels)
                                       .subspan(label.room.first + (left - room.left()) / cellWidth, width / cellWidth);
                const bool isMixed = std::ranges::any_of(under, [&](const Texel& t) {
                    return t.has(Texel::separated) || inkOn(t.average(frame.colours)) != inkOn(behind);
                });
                if (isMixed) {
                    QColor backing = toColor(frame.colours.background);
                    backing.setAlphaF(0.92F);
                    painter.fillRect(left - 2, room.top() + (room.height() - metrics.ascent()) / 2, width + 4,
                                     metrics.ascent(), backing);
                }
                const Rgb ink = label.isFaint ? faintInk : inkOn(behind);
                painter.setPen(toColor(isMixed ? frame.colours.ink : ink));
                painter.drawText(left, room.top() + (room.height() + metrics.capHeight()) / 2, text);
                break;
            }
        }
    }
}

// The rings are drawn into an image first, because QPainter on OpenGL does not antialias curves.
void paintRings(QPainter& painter, const MapFrame& frame, std::size_t pane, std::span<const CellSpan> rings,
                Rgb colour) {
    if (rings.empty()) {
        return;
    }
    const qreal ratio = painter.device()->devicePixelRatioF();
    QImage ring(QSize(ringDiameter, ringDiameter) * ratio, QImage::Format_ARGB32_Premultiplied);
    ring.setDevicePixelRatio(ratio);
    ring.fill(Qt::transparent);
    QPainter ringPainter(&ring);
    ringPainter.setRenderHint(QPainter::Antialiasing);
    ringPainter.setPen(QPen(toColor(colour), 2));
    ringPainter.drawEllipse(QRectF(1.5, 1.5, ringDiameter - 3, ringDiameter - 3));
    ringPainter.end();
    for (const CellSpan run : rings) {
        const std::size_t middle = (run.first + run.last) / 2;
        const QPoint centre = frame.geometry.rectOf(pane, {middle, middle + 1}).center();
        painter.drawImage(centre - QPoint(ringDiameter / 2 - 1, ringDiameter / 2 - 1), ring);
    }
}

} // namespace

void paintOverlay(QPainter& painter, const MapFrame& frame) {
    paintRuler(painter, frame);
    for (std::size_t pane = 0; pane < frame.panes.size(); ++pane) {
        const PaneFrame& content = frame.panes[pane];
        if (frame.panes.size() > 1) {
            paintTitle(painter, frame, pane);
        }
        paintHeadings(painter, frame, pane);
        paintLabels(painter, frame, pane);
        paintRings(painter, frame, pane, content.shading.changeRings, frame.colours.change);
        paintRings(painter, frame, pane, content.shading.selectionRings, frame.colours.selection);
        if (content.linkedCursor) {
            const QRect cell = frame.geometry.rectOf(pane, {*content.linkedCursor, *content.linkedCursor + 1});
            painter.fillRect(cell.adjusted(0, -3, 0, 3), toColor(frame.colours.ink));
        }
    }
    if (frame.pointerMark) {
        paintPointerMark(painter, *frame.pointerMark, frame.colours.ink);
    }
}

} // namespace fragscope

#include "app/gui/common/line_chart.h"

#include "app/gui/common/flow.h"
#include "app/gui/common/theme.h"

#include <QDateTime>
#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace fragscope::gui {
namespace {

constexpr int entryGap = 14;
constexpr int longestSeriesName = 150;
constexpr Timestamp fewSeconds = 5000;
constexpr Timestamp day = Timestamp{24} * 3600 * 1000;

QString valueText(double value, Format format) {
    return toDisplay(displayText(std::isnan(value) ? Cell() : Cell(std::llround(value)), format));
}

QString timeText(Timestamp time, const ChartData& data) {
    const Timestamp length = data.times.back() - data.times.front();
    const char* const withinADay = length > 0 && length < fewSeconds ? "HH:mm:ss.zzz" : "HH:mm:ss";
    return QDateTime::fromMSecsSinceEpoch(time).toString(length >= day ? "d MMM HH:mm" : withinADay);
}

} // namespace

LineChart::LineChart(const QString& name, Scaling scaling, QWidget* parent) : QWidget(parent), scaling_(scaling) {
    setAccessibleName(name);
    setFont(Theme::font(0.92));
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setMinimumHeight(6 * fontMetrics().height());
}

QSize LineChart::sizeHint() const {
    return {0, 7 * fontMetrics().height()};
}

void LineChart::setData(ChartDataPtr lines) {
    data_ = std::move(lines);
    lead_ = data_ && lead_ < data_->series.size() ? lead_ : 0;
    setMarkers(std::move(markers_));
}

void LineChart::setMarkers(std::vector<Marker> markers) {
    markers_ = std::move(markers);
    std::erase_if(markers_, [this](const Marker& marker) { return marker.point >= pointCount(); });
    setAccessibleDescription(legendText());
    update();
}

Rgb LineChart::colourOf(std::size_t series) const {
    const Colours& colours = Theme::current().colours();
    if (const auto layer = data_->series[series].layer) {
        return std::visit([&](auto meaning) { return colours.of(meaning); }, *layer);
    }
    if (!sharesAxis()) {
        return colours.ink;
    }
    if (data_->hasOneAxis) {
        // The layers take the hues.
        const auto lines =
            std::ranges::count(std::span(data_->series).first(series), std::optional<Layer>(), &Series::layer);
        return std::array{colours.ink, colours.selection, colours.change}[lines % 3];
    }
    const std::array order{Type::Stack, Type::MappedFile, Type::Heap, Type::Image, Type::Shareable, Type::Private};
    return colours.of(order[series % order.size()]);
}

std::size_t LineChart::pointShown() const {
    if (pointerX_) {
        return pointAt(*pointerX_);
    }
    return markers_.empty() ? pointCount() - 1 : markers_.back().point;
}

QString LineChart::entryText(std::size_t series) const {
    const Series& line = data_->series[series];
    return fontMetrics().elidedText(line.name, Qt::ElideMiddle, longestSeriesName) + ' ' +
           valueText(line.values[pointShown()], line.format);
}

QString LineChart::legendText() const {
    QStringList entries;
    for (std::size_t i = 0; pointCount() > 0 && i < data_->series.size(); ++i) {
        entries += entryText(i);
    }
    return entries.join(", ");
}

// Each entry has room for its widest value, so that the legend does not shift as the pointer moves.
std::vector<QRect> LineChart::legendRects() const {
    const QFontMetrics metrics = fontMetrics();
    Flow flow(width(), metrics.height() + 2, entryGap / 2);
    for (const Series& line : data_->series) {
        flow.add(swatchWidth + std::min(metrics.horizontalAdvance(line.name), longestSeriesName) +
                 metrics.horizontalAdvance(" 0000 MiB"));
    }
    return flow.boxes;
}

QRect LineChart::plot() const {
    const std::vector<QRect> legend = legendRects();
    const int line = fontMetrics().height();
    return rect().adjusted(fontMetrics().horizontalAdvance("0000 MiB") + 8,
                           (legend.empty() ? 0 : legend.back().bottom()) + line / 2 + 2, -4, -line - 3);
}

std::pair<double, double> LineChart::boundsOf(std::size_t series) const {
    if (sharesAxis()) {
        return {0, std::max(std::ranges::max_element(data_->series, {}, &Series::most)->most, 1.0)};
    }
    const Series& line = data_->series[series];
    // A constant line is drawn along the top.
    return {line.most > line.least ? line.least : 0, std::max(line.most, 1.0)};
}

double LineChart::xOf(std::size_t point, QRect area) const {
    return area.left() + data_->positions[point] * (area.width() - 1);
}

std::size_t LineChart::pointAt(int x) const {
    const QRect area = plot();
    const double position = static_cast<double>(x - area.left()) / std::max(area.width() - 1, 1);
    const std::vector<double>& positions = data_->positions;
    const auto after =
        std::min(static_cast<std::size_t>(std::ranges::lower_bound(positions, position) - positions.begin()),
                 positions.size() - 1);
    return after > 0 && position - positions[after - 1] < positions[after] - position ? after - 1 : after;
}

QPoint LineChart::positionOf(std::size_t point) const {
    return {qRound(xOf(point, plot())), plot().center().y()};
}

void LineChart::paintEvent(QPaintEvent* /*event*/) {
    if (pointCount() == 0 || data_->series.empty()) {
        return;
    }
    QPainter painter(this);
    const QRect area = plot();
    paintLegend(painter);
    paintAxes(painter, area);
    paintLayers(painter, area);
    // Draw the series picked in the legend last, so that it is on top.
    for (std::size_t i = 1; i <= data_->series.size(); ++i) {
        if (const std::size_t series = (lead_ + i) % data_->series.size();
            !data_->series[series].layer && (sharesAxis() || series == lead_)) {
            paintLine(painter, area, series);
        }
    }
    paintMarkers(painter, area);
}

void LineChart::paintLegend(QPainter& painter) const {
    const Colours& colours = Theme::current().colours();
    const std::vector<QRect> rects = legendRects();
    for (std::size_t i = 0; i < rects.size(); ++i) {
        if (sharesAxis()) {
            paintSwatch(painter, rects[i], colourOf(i));
        } else if (i == lead_) {
            painter.fillRect(rects[i], Theme::current().tint(colours.selection, 0.14));
        }
        painter.setPen(toColor(sharesAxis() || i == lead_ ? colours.ink : colours.faintInk));
        painter.drawText(rects[i].adjusted(sharesAxis() ? swatchWidth - 2 : swatchWidth / 2, 0, 0, 0),
                         Qt::AlignVCenter | Qt::TextDontClip, entryText(i));
    }
}

void LineChart::paintAxes(QPainter& painter, QRect area) const {
    const Theme& theme = Theme::current();
    const auto [least, most] = boundsOf(lead_);
    const int line = fontMetrics().height();
    painter.setPen(toColor(theme.colours().faintInk));
    for (const auto& [value, y] : {std::pair(most, area.top()), std::pair(least, area.bottom())}) {
        painter.fillRect(area.left(), y, area.width(), 1, theme.shade(hasFocus() ? 0.3 : 0.12));
        painter.drawText(QRect(0, y - line / 2, area.left() - 6, line), Qt::AlignRight | Qt::TextDontClip,
                         valueText(value, data_->series[lead_].format));
    }
    const QRect below(area.left(), area.bottom() + 3, area.width(), line);
    painter.setPen(toColor(theme.colours().faintInk));
    painter.drawText(below, Qt::AlignLeft, timeText(data_->times.front(), *data_));
    painter.drawText(below, Qt::AlignRight, timeText(data_->times.back(), *data_));
    if (pointerX_) {
        const QString time = timeText(data_->times[pointShown()], *data_);
        const int textWidth = fontMetrics().horizontalAdvance(time) + entryGap;
        const int left =
            std::min(std::max(positionOf(pointShown()).x() - textWidth / 2, area.left()), area.right() - textWidth + 1);
        const QRect room(left, below.top(), textWidth, line);
        painter.fillRect(room, theme.shade(0.08));
        painter.setPen(toColor(theme.colours().ink));
        painter.drawText(room, Qt::AlignCenter, time);
    }
}

// Each column of pixels shows the last point at or before it that has layers.
void LineChart::paintLayers(QPainter& painter, QRect area) const {
    const auto first = std::ranges::find_if(data_->series, [](const Series& line) { return line.layer.has_value(); });
    const double most = boundsOf(0).second;
    std::optional<std::size_t> shown;
    for (std::size_t next = 0; first != data_->series.end() && next < pointCount();) {
        const int x = qRound(xOf(next, area));
        for (; next < pointCount() && qRound(xOf(next, area)) == x; ++next) {
            shown = std::isnan(first->values[next]) ? shown : next;
        }
        const int width = next < pointCount() ? qRound(xOf(next, area)) - x : 1;
        double below = 0;
        const auto yOf = [&](double size) {
            return area.bottom() - qRound(std::min(size / most, 1.0) * (area.height() - 1));
        };
        for (auto line = first; shown && line != data_->series.end() && line->layer; ++line) {
            const double above = below + line->values[*shown];
            painter.fillRect(x, yOf(above) + 1, width, yOf(below) - yOf(above),
                             toColor(colourOf(line - data_->series.begin())));
            below = above;
        }
    }
}

// Each column of pixels spans the minimum and maximum of its points. No spike is lost, and the cost of drawing depends
// on the chart's width.
void LineChart::paintLine(QPainter& painter, QRect area, std::size_t series) const {
    const std::vector<double>& values = data_->series[series].values;
    const auto [least, most] = boundsOf(series);
    constexpr int weight = 2;
    const QColor colour = toColor(colourOf(series));
    const auto yOf = [&, low = least, span = most - least](double value) {
        return area.bottom() - qRound((value - low) / span * (area.height() - 1));
    };
    for (std::size_t i = 0; i < values.size();) {
        if (std::isnan(values[i])) {
            ++i;
            continue;
        }
        const int x = qRound(xOf(i, area));
        double low = i > 0 && !std::isnan(values[i - 1]) ? values[i - 1] : values[i];
        double high = low;
        for (; i < values.size() && !std::isnan(values[i]) && qRound(xOf(i, area)) == x; ++i) {
            low = std::min(low, values[i]);
            high = std::max(high, values[i]);
        }
        // A value holds until the next point.
        const int until = i < values.size() ? qRound(xOf(i, area)) : x;
        painter.fillRect(x, yOf(high), weight, yOf(low) - yOf(high) + weight, colour);
        painter.fillRect(x, yOf(values[i - 1]), until - x, weight, colour);
    }
}

void LineChart::paintMarkers(QPainter& painter, QRect area) const {
    const Theme& theme = Theme::current();
    if (pointerX_) {
        painter.fillRect(positionOf(pointShown()).x(), area.top(), 1, area.height(), theme.shade(0.4));
    }
    painter.setFont(Theme::font(0.92, QFont::Bold));
    painter.setPen(toColor(theme.colours().selection));
    for (const auto& [point, label] : markers_) {
        const int x = positionOf(point).x();
        const int labelWidth = painter.fontMetrics().horizontalAdvance(label);
        painter.fillRect(x, area.top() - 3, 2, area.height() + 6, toColor(theme.colours().selection));
        painter.drawText(x + labelWidth + 6 > area.right() ? x - labelWidth - 3 : x + 5, area.center().y() + 4, label);
    }
}

bool LineChart::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Leave) {
        pointerX_.reset();
        update();
    } else if (pointCount() > 0 && (type == QEvent::MouseMove || type == QEvent::MouseButtonPress)) {
        onMouse(*static_cast<QMouseEvent*>(event));
        return true;
    } else if (pointCount() > 0 && type == QEvent::KeyPress && onKey(*static_cast<QKeyEvent*>(event))) {
        return true;
    }
    return QWidget::event(event);
}

void LineChart::onMouse(const QMouseEvent& event) {
    const std::vector<QRect> legend = legendRects();
    const auto entry = std::ranges::find_if(legend, [&](QRect rect) { return rect.contains(event.pos()); });
    const bool onLegend =
        entry != legend.end() && (event.type() == QEvent::MouseButtonPress || event.buttons() == Qt::NoButton);
    pointerX_ = onLegend ? std::nullopt : std::optional(event.pos().x());
    if (event.buttons() != Qt::NoButton && onLegend) {
        lead_ = static_cast<std::size_t>(entry - legend.begin());
    } else if (event.buttons() != Qt::NoButton) {
        Q_EMIT picked(pointShown(),
                      event.buttons().testFlag(Qt::RightButton) || event.modifiers().testFlag(Qt::ShiftModifier));
    }
    update();
}

bool LineChart::onKey(const QKeyEvent& event) {
    const bool other = event.modifiers().testFlag(Qt::ShiftModifier);
    const std::size_t last = pointCount() - 1;
    const std::size_t leap = std::max<std::size_t>(last / 20, 1);
    const std::size_t seriesCount = std::max<std::size_t>(data_->series.size(), 1);
    pointerX_.reset();
    const std::size_t at = other && !markers_.empty() ? markers_.front().point : pointShown();
    switch (event.key()) {
    case Qt::Key_Left: Q_EMIT picked(at - std::min<std::size_t>(at, 1), other); break;
    case Qt::Key_Right: Q_EMIT picked(std::min(at + 1, last), other); break;
    case Qt::Key_PageUp: Q_EMIT picked(at - std::min(at, leap), other); break;
    case Qt::Key_PageDown: Q_EMIT picked(std::min(at + leap, last), other); break;
    case Qt::Key_Home: Q_EMIT picked(0, other); break;
    case Qt::Key_End: Q_EMIT picked(last, other); break;
    case Qt::Key_Down: lead_ = (lead_ + 1) % seriesCount; break;
    case Qt::Key_Up: lead_ = (lead_ + seriesCount - 1) % seriesCount; break;
    default: return false;
    }
    update();
    return true;
}

} // namespace fragscope::gui

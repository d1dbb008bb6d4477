#include "app/gui/common/histogram.h"

#include "app/gui/common/theme.h"
#include "engine/base/units.h"
#include "engine/model/limits.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace fragscope::gui {

Histogram::Histogram(const QString& name, Measure measure, QWidget* parent) : QWidget(parent), measure_(measure) {
    setFont(Theme::font(0.86));
    setFixedHeight((measure == Measure::Count ? 7 : 8) * fontMetrics().height());
    setAccessibleName(name);
    setCursor(Qt::PointingHandCursor);
}

void Histogram::setClasses(std::vector<SizeClass> classes) {
    classes_ = std::move(classes);
    QStringList descriptions;
    for (std::size_t i = 0; i < classes_.size(); ++i) {
        descriptions += describe(i);
    }
    setAccessibleDescription(descriptions.join('\n'));
    update();
}

QRect Histogram::slotOf(std::size_t index) const {
    const int slot = width() / static_cast<int>(classes_.size());
    return {static_cast<int>(index) * slot, 0, slot, height()};
}

std::size_t Histogram::classAt(int x) const {
    return std::min(static_cast<std::size_t>(std::max(x, 0) / std::max(slotOf(0).width(), 1)), classes_.size() - 1);
}

QString Histogram::describe(std::size_t index) const {
    const SizeClass& sizes = classes_[index];
    const std::string limit = index + 1 < classes_.size() ? "to under " + formatSize(classes_[index + 1].from) : "up";
    return tr("%1 from %2 %3: %4 in all")
        .arg(toDisplay(formatCount(sizes.count, "block")), sizeText(sizes.from), toDisplay(limit),
             sizeText(sizes.total));
}

bool Histogram::event(QEvent* event) {
    if (!classes_.empty() && event->type() == QEvent::ToolTip) {
        const auto* const help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), describe(classAt(help->x())), this);
        return true;
    }
    if (!classes_.empty() && event->type() == QEvent::MouseButtonPress) {
        const std::size_t index = classAt(static_cast<QMouseEvent*>(event)->pos().x());
        Q_EMIT sizesPicked(index == 0 ? 0 : classes_[index].from,
                           index + 1 < classes_.size() ? classes_[index + 1].from : unlimited);
        return true;
    }
    return QWidget::event(event);
}

void Histogram::paintEvent(QPaintEvent* /*event*/) {
    if (classes_.empty()) {
        return;
    }
    const Theme& theme = Theme::current();
    const int line = fontMetrics().height();
    const int labelHeight = measure_ == Measure::Count ? line : 2 * line;
    const int baseline = height() - 2 * line - 2;
    const auto valueOf = [this](const SizeClass& sizes) {
        return measure_ == Measure::Count ? Bytes{sizes.count} : sizes.total;
    };
    const auto most = static_cast<double>(std::max<Bytes>(valueOf(std::ranges::max(classes_, {}, valueOf)), 1));
    QPainter painter(this);
    painter.fillRect(0, baseline, width(), 1, theme.shade(0.15));
    for (std::size_t i = 0; i < classes_.size(); ++i) {
        const QRect slot = slotOf(i);
        if (const Bytes value = valueOf(classes_[i]); value > 0) {
            const int barHeight = std::max(2, qRound(static_cast<double>(value) / most * (baseline - labelHeight)));
            painter.fillRect(slot.left() + 4, baseline - barHeight, slot.width() - 8, barHeight,
                             theme.tint(theme.colours().largestFree, 0.6));
            painter.setPen(toColor(theme.colours().ink));
            painter.drawText(QRect(slot.left(), baseline - barHeight - labelHeight, slot.width(), labelHeight),
                             Qt::AlignCenter | Qt::TextDontClip,
                             measure_ == Measure::Count ? toDisplay(formatCount(static_cast<std::int64_t>(value)))
                                                        : sizeText(value).replace(' ', '\n'));
        }
        painter.setPen(toColor(theme.colours().faintInk));
        painter.drawText(slot.adjusted(0, baseline + 2, 0, 0), Qt::AlignHCenter | Qt::AlignTop,
                         QChar(0x2265) + sizeText(classes_[i].from).replace(' ', '\n'));
    }
}

} // namespace fragscope::gui

#include "app/gui/map/parts_bar.h"

#include "app/gui/common/flow.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "engine/base/units.h"

#include <QHelpEvent>
#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace fragscope::gui {
namespace {

constexpr int barHeight = 20;
constexpr int pairedBarHeight = 14;
constexpr int barGap = 3;
constexpr int sideLetterWidth = 16;
constexpr int partGap = 16;

QString meaningOf(Part part) {
    switch (part) {
    case Part::InUse: return tr("Blocks that the program has not freed.");
    case Part::Pinned:
        return tr("Free inside a heap, which keeps it: it lies beside blocks in use, or is ready for new ones.");
    case Part::Returnable:
        return tr("Free inside a heap. A release call, such as malloc_trim(0), would give it back now.");
    case Part::UnreadHeap: return tr("A heap that was not read, so how much of it is free is not known.");
    case Part::Unexplained:
        return tr("Private memory that no known heap accounts for. A runtime may keep its objects here.");
    case Part::Stacks: return tr("The pages that threads have reached on their stacks.");
    case Part::Globals: return tr("The data of programs and libraries that was written to.");
    case Part::LazilyFreed: return tr("Freed with MADV_FREE. The kernel takes it back when it needs the room.");
    case Part::SharedMemory: return tr("Shared mappings with no disk behind them. They cannot be dropped.");
    case Part::CodeAndFiles: break;
    }
    return tr("Pages of programs, libraries and mapped files. The system can drop them and read them again.");
}

QFont sizeFont() {
    return Theme::font(1.05, QFont::DemiBold);
}

} // namespace

PartsBar::PartsBar(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Parts of the resident memory"));
    setFont(Theme::font(0.92));
    setFocusPolicy(Qt::TabFocus);
    setMouseTracking(true);
    connect(&Theme::current(), &Theme::changed, this, qOverload<>(&QWidget::update));
}

void PartsBar::setSides(std::vector<PartSizes> sides) {
    sides_ = std::move(sides);
    parts_.clear();
    QStringList entries;
    for (const Part part : allOf<Part>()) {
        if (std::ranges::any_of(sides_, [part](const PartSizes& side) { return side[part] > 0; })) {
            parts_.push_back(part);
            entries += QString("%1 %2 %3").arg(toDisplay(titleOf(part)), sizeOf(part), changeOf(part)).trimmed();
        }
    }
    current_ = current_ < parts_.size() ? current_ : 0;
    setAccessibleDescription(entries.join("; "));
    updateGeometry();
    update();
}

QString PartsBar::sizeOf(Part part) const {
    return sizeText(sides_.back()[part]);
}

QString PartsBar::changeOf(Part part) const {
    const auto change = static_cast<std::int64_t>(sides_.back()[part] - sides_.front()[part]);
    return change == 0 ? QString() : toDisplay(formatSizeChange(change));
}

int PartsBar::barsHeight() const {
    return (sides_.size() == 2 ? 2 * pairedBarHeight + barGap : barHeight) + 2 * barGap;
}

QRect PartsBar::segmentOf(Part part, std::size_t side) const {
    const bool isPair = sides_.size() == 2;
    const int left = isPair ? sideLetterWidth : 0;
    const Bytes whole = std::max({sides_.front().total(), sides_.back().total(), Bytes{1}});
    const auto xOf = [&](Bytes size) { return left + static_cast<int>(scaledDown(size, width() - left, whole)); };
    Bytes before = 0;
    for (std::size_t i = 0; i < indexOf(part); ++i) {
        before += sides_[side].values[i];
    }
    return {xOf(before), static_cast<int>(side) * (pairedBarHeight + barGap),
            xOf(before + sides_[side][part]) - xOf(before), isPair ? pairedBarHeight : barHeight};
}

std::vector<QRect> PartsBar::entryRects(int width) const {
    const QFontMetrics sizes(sizeFont());
    Flow flow(width, fontMetrics().height() + sizes.height() + 2, partGap);
    for (const Part part : parts_) {
        const int change = sides_.size() == 2 ? fontMetrics().horizontalAdvance(' ' + changeOf(part)) + 2 : 0;
        flow.add(swatchWidth +
                 std::max(fontMetrics().horizontalAdvance(toDisplay(titleOf(part))),
                          sizes.horizontalAdvance(sizeOf(part)) + change) -
                 2);
    }
    std::ranges::for_each(flow.boxes, [this](QRect& box) { box.translate(0, barsHeight()); });
    return flow.boxes;
}

int PartsBar::heightForWidth(int width) const {
    return parts_.empty() ? 0 : entryRects(width).back().bottom() + 1;
}

std::optional<Part> PartsBar::partAt(QPoint point) const {
    const std::vector<QRect> entries = entryRects(width());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (entries[i].contains(point) || segmentOf(parts_[i]).contains(point) ||
            segmentOf(parts_[i], sides_.size() - 1).contains(point)) {
            return parts_[i];
        }
    }
    return std::nullopt;
}

void PartsBar::paintEvent(QPaintEvent* /*event*/) {
    const Colours& colours = Theme::current().colours();
    QPainter painter(this);
    for (std::size_t side = 0; side < sides_.size(); ++side) {
        for (const Part part : parts_) {
            const QRect segment = segmentOf(part, side);
            painter.fillRect(segment.adjusted(0, 0, segment.width() > 2 ? -1 : 0, 0), toColor(colours.of(part)));
        }
        if (sides_.size() == 2) {
            painter.setPen(toColor(colours.faintInk));
            painter.drawText(QRect(0, segmentOf(Part::InUse, side).top(), sideLetterWidth, pairedBarHeight),
                             Qt::AlignVCenter, side == 0 ? "A" : "B");
        }
    }
    const std::vector<QRect> entries = entryRects(width());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const QRect name(entries[i].topLeft(), QSize(entries[i].width(), fontMetrics().height()));
        const QRect size = entries[i].adjusted(swatchWidth - 2, name.height(), 0, 0);
        paintSwatch(painter, name, colours.of(parts_[i]));
        painter.setFont(sizeFont());
        painter.setPen(toColor(hasFocus() && i == current_ ? colours.selection : colours.ink));
        painter.drawText(size, Qt::AlignVCenter | Qt::TextDontClip, sizeOf(parts_[i]));
        const int sizeWidth = painter.fontMetrics().horizontalAdvance(sizeOf(parts_[i]));
        painter.setFont(font());
        painter.setPen(toColor(colours.faintInk));
        painter.drawText(name.adjusted(swatchWidth - 2, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip,
                         toDisplay(titleOf(parts_[i])));
        painter.setPen(toColor(colours.change));
        painter.drawText(size.adjusted(sizeWidth + 5, 1, 0, 0), Qt::AlignVCenter | Qt::TextDontClip,
                         changeOf(parts_[i]));
    }
}

bool PartsBar::onKey(int key) {
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        current_ = (current_ + (key == Qt::Key_Right ? 1 : parts_.size() - 1)) % parts_.size();
        update();
    } else if (key == Qt::Key_Space || key == Qt::Key_Return) {
        Q_EMIT picked(parts_[current_]);
    } else {
        return false;
    }
    return true;
}

bool PartsBar::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* const help = static_cast<QHelpEvent*>(event);
        const auto part = partAt(help->pos());
        QToolTip::showText(help->globalPos(),
                           part ? tr("%1\nClick to select it on the map.").arg(meaningOf(*part)) : QString(), this);
        return true;
    }
    if (event->type() == QEvent::MouseMove || event->type() == QEvent::MouseButtonPress) {
        const auto part = partAt(static_cast<QMouseEvent*>(event)->pos());
        setCursor(part ? Qt::PointingHandCursor : Qt::ArrowCursor);
        if (part && event->type() == QEvent::MouseButtonPress) {
            Q_EMIT picked(*part);
        }
        return true;
    }
    return (event->type() == QEvent::KeyPress && !parts_.empty() && onKey(static_cast<QKeyEvent*>(event)->key())) ||
           QWidget::event(event);
}

} // namespace fragscope::gui

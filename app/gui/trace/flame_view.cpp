#include "app/gui/trace/flame_view.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "engine/base/units.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace fragscope::gui {
namespace {

/// A warm colour that is the same for a function wherever it appears.
QColor colourOf(const std::string& name, bool isDark) {
    const std::size_t hash = std::hash<std::string>()(name);
    const int hue = 14 + static_cast<int>(hash % 30);
    const int shift = static_cast<int>(hash / 30 % 24);
    return isDark ? QColor::fromHsl(hue, 150, 72 + shift) : QColor::fromHsl(hue, 215, 176 + shift);
}

} // namespace

FlameView::FlameView(QWidget* parent) : QWidget(parent) {
    setFont(Theme::font(0.9));
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Flame graph"));
}

void FlameView::setGraph(std::shared_ptr<const FlameGraph> graph, const char* things) {
    graph_ = std::move(graph);
    things_ = things;
    zoom_ = graph_->nodes.front().extent;
    current_ = 0;
    holds_.clear();
    setMinimumHeight(static_cast<int>(std::ranges::max(graph_->nodes, {}, &FlameGraph::Node::depth).depth + 1) *
                     rowHeight());
    update();
}

void FlameView::highlight(std::span<const StackId> stacks) {
    holds_ = graph_ && !stacks.empty() ? graph_->nodesHolding(stacks) : std::vector<bool>();
    update();
}

QRectF FlameView::boxOf(std::size_t node) const {
    const FlameGraph::Node& shown = graph_->nodes[node];
    const Range part = shown.extent.intersection(zoom_);
    const double scale = width() / static_cast<double>(std::max<Bytes>(zoom_.size(), 1));
    return part.empty() ? QRectF()
                        : QRectF(static_cast<double>(part.start - zoom_.start) * scale, shown.depth * rowHeight(),
                                 static_cast<double>(part.size()) * scale, rowHeight());
}

std::optional<std::size_t> FlameView::nodeAt(int depth, Bytes offset) const {
    const auto found = std::ranges::find_if(graph_->nodes, [&](const FlameGraph::Node& node) {
        return std::cmp_equal(node.depth, depth) && node.extent.contains(offset);
    });
    return found == graph_->nodes.end() ? std::nullopt : std::optional<std::size_t>(found - graph_->nodes.begin());
}

std::optional<std::size_t> FlameView::nodeAt(QPointF point) const {
    const double share = std::clamp(point.x() / width(), 0.0, 1.0);
    return graph_ ? nodeAt(static_cast<int>(point.y()) / rowHeight(),
                           zoom_.start + static_cast<Bytes>(share * static_cast<double>(zoom_.size())))
                  : std::nullopt;
}

QString FlameView::describe(std::size_t node) const {
    const FlameGraph::Node& shown = graph_->nodes[node];
    const double share =
        static_cast<double>(shown.extent.size()) / static_cast<double>(graph_->nodes.front().extent.size());
    return tr("%1: %2 in %3, %4 of all")
        .arg(toDisplay(graph_->names[shown.name]), sizeText(shown.extent.size()),
             toDisplay(formatCount(shown.count, things_)), toDisplay(formatShare(share)));
}

bool FlameView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* const help = static_cast<QHelpEvent*>(event);
    const auto node = nodeAt(help->pos());
    QToolTip::showText(help->globalPos(), node ? plainToolTip(describe(*node)) : QString(), this);
    return true;
}

void FlameView::paintEvent(QPaintEvent* event) {
    const Theme& theme = Theme::current();
    const bool isDark = theme.shade(0).lightness() < 128;
    const int leastForText = 4 * fontMetrics().averageCharWidth();
    QPainter painter(this);
    for (std::size_t i = 0; graph_ && i < graph_->nodes.size(); ++i) {
        const QRectF whole = boxOf(i);
        if (whole.width() < 1 || !whole.intersects(event->rect())) {
            continue;
        }
        const FlameGraph::Node& node = graph_->nodes[i];
        const QRect box = whole.toRect().adjusted(0, 0, whole.width() > 3 ? -1 : 0, -1);
        painter.fillRect(box, isFaded(i) || i == 0 ? theme.shade(i == 0 ? 0.12 : 0.07)
                                                   : colourOf(graph_->names[node.name], isDark));
        painter.setPen(toColor(isFaded(i) ? theme.colours().faintInk : theme.colours().ink));
        if (i == current_ && hasFocus()) {
            painter.drawRect(box.adjusted(0, 0, -1, -1));
        }
        if (const QRect room = box.adjusted(4, 0, -3, 0); room.width() >= leastForText) {
            const QString name = toDisplay(graph_->names[node.name]);
            const QString withSize = name + "  " + sizeText(node.extent.size());
            painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                             fontMetrics().horizontalAdvance(withSize) <= room.width()
                                 ? withSize
                                 : fontMetrics().elidedText(name, Qt::ElideLeft, room.width()));
        }
    }
}

void FlameView::pick(std::size_t node) {
    current_ = node;
    setAccessibleDescription(describe(node));
    update();
    Q_EMIT picked(node);
}

void FlameView::mousePressEvent(QMouseEvent* event) {
    if (const auto node = nodeAt(event->position())) {
        pick(*node);
    }
}

void FlameView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (graph_) {
        zoom_ = graph_->nodes[nodeAt(event->position()).value_or(0)].extent;
        update();
    }
}

void FlameView::keyPressEvent(QKeyEvent* event) {
    if (!graph_ || zoom_.empty()) {
        QWidget::keyPressEvent(event);
        return;
    }
    const FlameGraph::Node& node = graph_->nodes[current_];
    const auto depth = static_cast<int>(node.depth);
    // Children lie to the right of what their parent holds itself.
    std::optional<std::size_t> next = current_;
    switch (event->key()) {
    case Qt::Key_Up: next = nodeAt(depth - 1, node.extent.start); break;
    case Qt::Key_Down: next = nodeAt(depth + 1, node.extent.end - 1); break;
    case Qt::Key_Left: next = nodeAt(depth, node.extent.start - 1); break;
    case Qt::Key_Right: next = nodeAt(depth, node.extent.end); break;
    case Qt::Key_Return: zoom_ = zoom_ == node.extent ? graph_->nodes.front().extent : node.extent; break;
    default: QWidget::keyPressEvent(event); return;
    }
    pick(next.value_or(current_));
    zoom_ = boxOf(current_).isEmpty() ? graph_->nodes.front().extent : zoom_;
    Q_EMIT boxWanted(boxOf(current_));
}

} // namespace fragscope::gui

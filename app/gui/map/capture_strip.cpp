#include "app/gui/map/capture_strip.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/session/document.h"
#include "engine/model/naming.h"
#include "render/view/display_text.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>
#include <QStyledItemDelegate>

namespace fragscope::gui {
namespace {

constexpr int idRole = Qt::UserRole;
/// The badge: "A", "B", a dot if the capture is the only one shown, or empty.
constexpr int badgeRole = Qt::UserRole + 1;
constexpr int chipPadding = 9;
constexpr int chipGap = 6;
constexpr int badgeWidth = 14;
constexpr int longestCaptureName = 280;

CaptureId idOf(const QListWidgetItem* item) {
    return item->data(idRole).toInt();
}

class ChipDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const int text =
            std::min(option.fontMetrics.horizontalAdvance(index.data().toString()) + 2, longestCaptureName);
        return {text + badgeWidth + 2 * chipPadding + chipGap, option.fontMetrics.height() + 10};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& theme = Theme::current();
        const Rgb accent = theme.colours().selection;
        const QString badge = index.data(badgeRole).toString();
        const QRect chip(option.rect.topLeft(), sizeHint(option, index) - QSize(chipGap, 0));
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? toColor(accent) : theme.shade(0.15));
        painter->setBrush(badge.isEmpty() ? theme.shade(0) : theme.tint(accent, 0.14));
        painter->drawRoundedRect(QRectF(chip).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);

        const QRect inside = chip.adjusted(chipPadding, 0, -chipPadding, 0);
        const QRect text = inside.adjusted(badge.isEmpty() ? 0 : badgeWidth, 0, 0, 0);
        painter->setPen(toColor(theme.colours().ink));
        painter->drawText(text, Qt::AlignCenter,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, text.width()));
        painter->setPen(toColor(accent));
        painter->setFont(Theme::font(1, QFont::Bold));
        painter->drawText(inside, Qt::AlignVCenter, badge);
        painter->restore();
    }
};

} // namespace

CaptureStrip::CaptureStrip(Document& document, QWidget* parent) : QListWidget(parent), document_(document) {
    setAccessibleName(tr("Captures"));
    setFlow(QListView::LeftToRight);
    setItemDelegate(new ChipDelegate(this));
    setSelectionMode(NoSelection);
    setEditTriggers(DoubleClicked | EditKeyPressed);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // The height includes room for a scroll bar.
    setFixedHeight(fontMetrics().height() + 20);

    connect(&document_, &Document::capturesChanged, this, &CaptureStrip::refresh);
    connect(this, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        document_.rename(idOf(item), item->text().trimmed().toStdString());
    });
}

void CaptureStrip::refresh() {
    const QSignalBlocker blocker(this);
    const auto& captures = document_.captures();
    const auto& shown = document_.shown();
    while (count() > std::ssize(captures)) {
        delete takeItem(count() - 1);
    }
    for (int row = 0; row < std::ssize(captures); ++row) {
        const OpenCapture& open = captures[row];
        if (row == count()) {
            // Set the flags only once, since setting them resets a name that is being typed.
            (new QListWidgetItem(this))->setFlags(Qt::ItemIsEnabled | Qt::ItemIsEditable);
        }
        QListWidgetItem* const chip = item(row);
        const auto side = std::ranges::find(shown, open.id) - shown.begin();
        const QStringList badges = shown.size() == 2 ? QStringList{"A", "B"} : QStringList(QStringLiteral("•"));
        chip->setData(idRole, open.id);
        chip->setData(badgeRole, side < std::ssize(shown) ? badges.value(side) : QString());
        chip->setText(document_.nameOf(open));
        chip->setToolTip(plainToolTip(
            tr("%1%2\nClick to show, Ctrl+click to compare, double-click to rename")
                .arg(toDisplay(describe(open.capture->process())), open.unsaved ? tr(" · not saved") : QString())));
    }
    // Scroll only when the shown captures change. Otherwise each Live refresh would undo the user's scrolling.
    if (std::exchange(revealed_, shown) != shown) {
        revealShown();
    }
}

int CaptureStrip::widthOfShown() const {
    int width = 0;
    for (int row = 0; row < count(); ++row) {
        width += item(row)->data(badgeRole).toString().isEmpty() ? 0 : sizeHintForIndex(model()->index(row, 0)).width();
    }
    return width;
}

void CaptureStrip::revealShown() {
    for (int row = 0; row < count(); ++row) {
        if (!item(row)->data(badgeRole).toString().isEmpty()) {
            scrollToItem(item(row));
        }
    }
}

void CaptureStrip::resizeEvent(QResizeEvent* event) {
    QListWidget::resizeEvent(event);
    revealShown();
}

void CaptureStrip::rename(CaptureId id) {
    const auto& captures = document_.captures();
    editItem(item(static_cast<int>(std::ranges::find(captures, id, &OpenCapture::id) - captures.begin())));
}

void CaptureStrip::choose(const QListWidgetItem* item, Qt::KeyboardModifiers modifiers) {
    if (modifiers.testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier)) {
        document_.compareWith(idOf(item));
    } else if (std::ranges::count(document_.shown(), idOf(item)) == 0) {
        document_.bringForward(idOf(item));
    }
}

void CaptureStrip::mousePressEvent(QMouseEvent* event) {
    QListWidget::mousePressEvent(event);
    if (const QListWidgetItem* const item = itemAt(event->pos()); item && event->button() == Qt::LeftButton) {
        choose(item, event->modifiers());
    }
}

void CaptureStrip::keyPressEvent(QKeyEvent* event) {
    const QListWidgetItem* const item = state() == EditingState ? nullptr : currentItem();
    if (item && (event->key() == Qt::Key_Space || event->key() == Qt::Key_Return)) {
        choose(item, event->modifiers());
    } else if (item && event->key() == Qt::Key_Delete) {
        Q_EMIT removeRequested(idOf(item));
    } else {
        QListWidget::keyPressEvent(event);
    }
}

void CaptureStrip::contextMenuEvent(QContextMenuEvent* event) {
    const QListWidgetItem* const item =
        event->reason() == QContextMenuEvent::Mouse ? itemAt(event->pos()) : currentItem();
    if (!item || document_.shown().empty()) {
        return;
    }
    const CaptureId id = idOf(item);
    const CaptureId a = document_.shown().front();
    const CaptureId b = document_.shown().back();
    QMenu menu(this);
    menu.addAction(tr("Show &alone"), [&] { document_.show({id}); });
    menu.addAction(tr("Show on the &left"), [&] { document_.show({id, id == b ? a : b}); });
    menu.addAction(tr("Show on the &right"), [&] { document_.show({id == a ? b : a, id}); });
    menu.addSeparator();
    menu.addAction(tr("Re&name"), [&] { rename(id); });
    menu.addAction(tr("Re&move"), [&] { Q_EMIT removeRequested(id); });
    menu.exec(event->globalPos());
}

} // namespace fragscope::gui

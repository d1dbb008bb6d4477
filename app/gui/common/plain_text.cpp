#include "app/gui/common/plain_text.h"

#include <QPainter>
#include <QToolButton>

namespace fragscope::gui {

QLabel* plainLabel(const QString& text) {
    auto* const label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    return label;
}

QLabel* faintLabel(const QString& text) {
    QLabel* const label = plainLabel(text);
    label->setProperty("faint", true);
    return label;
}

QString plainToolTip(const QString& text) {
    constexpr qsizetype longestUnwrapped = 100;
    constexpr qsizetype longest = 2000;
    return QString("<p style='white-space: %1'>%2</p>")
        .arg(text.size() > longestUnwrapped ? "pre-wrap" : "pre", text.left(longest).toHtmlEscaped());
}

QString plainMenuText(QString text) {
    return text.replace('&', "&&");
}

ElidedLabel::ElidedLabel(QWidget* parent) : QLabel(parent) {
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()),
                            fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

QToolButton* quietButton(QAction* action) {
    auto* const button = new QToolButton;
    button->setProperty("quiet", true);
    button->setDefaultAction(action);
    return button;
}

} // namespace fragscope::gui

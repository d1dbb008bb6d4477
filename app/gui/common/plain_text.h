#pragma once

#include <QLabel>

class QAction;
class QToolButton;

namespace fragscope::gui {

/// For text outside a QObject.
inline QString tr(const char* text) {
    return QObject::tr(text);
}

// Qt guesses that text with angle brackets is markup, and reads ampersands as shortcuts. Names from a target go
// through these, so that they stay text.

QLabel* plainLabel(const QString& text = {});
QLabel* faintLabel(const QString& text = {});
QString plainToolTip(const QString& text);
QString plainMenuText(QString text);

/// A one-line label that shortens its text with an ellipsis when space is short.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(QWidget* parent = nullptr);

    QSize sizeHint() const override { return {0, fontMetrics().height()}; }
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// A button without a frame.
QToolButton* quietButton(QAction* action);

} // namespace fragscope::gui

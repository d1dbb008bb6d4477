#pragma once

#include "engine/analysis/space/fit.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace fragscope::gui {

/// "Would it fit?": the fields of a request, and room for the answer.
class FitBox : public QWidget {
    Q_OBJECT

public:
    explicit FitBox(QWidget* parent = nullptr);

    /// Returns nullopt while the size field is empty.
    std::optional<Result<Request>> request() const;

    enum class Verdict : std::uint8_t { None, Fits, DoesNotFit };
    /// `assumptions` is shown below the answer, in fainter text.
    void showAnswer(Verdict verdict, const QString& text, const QString& assumptions = {});

Q_SIGNALS:
    /// Emitted after a pause in typing, so that "5" on the way to "512M" is not answered.
    void edited();

private:
    QLineEdit* size_;
    QLineEdit* alignment_;
    QLineEdit* within_;
    QCheckBox* reserveOnly_;
    QLabel* verdict_;
    QLabel* answer_;
    QLabel* assumptions_;
};

} // namespace fragscope::gui

#pragma once

#include "engine/analysis/findings/findings.h"

#include <QAbstractButton>

class QLabel;

namespace fragscope::gui {

/// One finding, as a button that is checked while its ranges are the selection.
class FindingCard : public QAbstractButton {
    Q_OBJECT

public:
    explicit FindingCard(QWidget* parent = nullptr);

    void setFinding(const Finding& finding);

protected:
    void paintEvent(QPaintEvent* event) override;
    /// A click does not toggle the card. The panel checks it to match the selection.
    void nextCheckState() override {}

private:
    QLabel* title_;
    QLabel* id_;
    QLabel* text_;
    QLabel* advice_;
};

} // namespace fragscope::gui

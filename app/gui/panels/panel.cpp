#include "app/gui/panels/panel.h"

#include <QBoxLayout>

namespace fragscope::gui {

Panel::Panel(ViewState& viewState, QWidget* parent)
    : QWidget(parent), viewState_(viewState), column_(new QVBoxLayout(this)) {
    column_->setContentsMargins(0, 10, 0, 0);
    connect(&viewState, &ViewState::sceneChanged, this, &Panel::invalidate);
    connect(&viewState, &ViewState::activeSideChanged, this, &Panel::invalidate);
}

TableWidget* Panel::makeTable(TableStyle style) const {
    auto* const table = new TableWidget(std::move(style));
    table->linkTo(viewState_);
    return table;
}

void Panel::focusMainControl() {
    column_->activate();
    QList<QWidget*> controls = findChildren<QWidget*>();
    controls.removeIf([](const QWidget* one) {
        return !one->isVisible() || !one->isEnabled() || (one->focusPolicy() & Qt::TabFocus) == 0;
    });
    const auto rankOf = [this](const QWidget* one) {
        const bool isMain =
            one->inherits("QLineEdit") || one->inherits("QPlainTextEdit") || one->inherits("QTableView");
        return std::tuple(!isMain, one->inherits("QToolButton"), one->mapTo(this, QPoint()).y());
    };
    if (!controls.isEmpty()) {
        std::ranges::min(controls, {}, rankOf)->setFocus(Qt::ShortcutFocusReason);
    }
}

void Panel::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    catchUp();
}

void Panel::invalidate() {
    stale_ = true;
    catchUp();
}

void Panel::catchUp() {
    if (const ScenePtr scene = viewState_.scene(); scene && stale_ && isVisible()) {
        stale_ = false;
        present(scene, scene->sides[viewState_.activeSide()]);
    }
}

} // namespace fragscope::gui

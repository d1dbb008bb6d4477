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

#include "app/gui/panels/panel.h"

#include <QBoxLayout>

namespace fragscope::gui {

Panel::Panel(Session& session, QWidget* parent) : QWidget(parent), session_(session), column_(new QVBoxLayout(this)) {
    column_->setContentsMargins(0, 10, 0, 0);
    connect(&session, &Session::sceneChanged, this, &Panel::invalidate);
    connect(&session, &Session::activeSideChanged, this, &Panel::invalidate);
}

TableWidget* Panel::makeTable(TableStyle style) const {
    auto* const table = new TableWidget(std::move(style));
    table->linkTo(session_);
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
    if (const ScenePtr scene = session_.scene(); scene && stale_ && isVisible()) {
        stale_ = false;
        present(scene, scene->sides[session_.activeSide()]);
    }
}

} // namespace fragscope::gui

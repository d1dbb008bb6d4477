#include "app/gui/tables/table_pages.h"

#include "app/gui/common/plain_text.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QStackedWidget>
#include <QToolButton>

namespace fragscope::gui {

TablePages::TablePages(QWidget* parent)
    : QWidget(parent), bar_(new QHBoxLayout), stack_(new QStackedWidget), choices_(new QActionGroup(this)) {
    bar_->setSpacing(2);
    bar_->addStretch();
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(bar_);
    column->addWidget(stack_);
    connect(stack_, &QStackedWidget::currentChanged, this, &TablePages::pageChanged);
}

TablePages::Page TablePages::add(TableWidget* table, const QString& name) {
    return {addOther(table, name), table};
}

QAction* TablePages::addOther(QWidget* page, const QString& name) {
    QAction* const choice = choices_->addAction(name);
    choice->setCheckable(true);
    choice->setChecked(stack_->count() == 0);
    connect(choice, &QAction::toggled, this, [this, page](bool chosen) {
        if (chosen) {
            stack_->setCurrentWidget(page);
        }
    });
    QToolButton* const button = quietButton(choice);
    connect(choice, &QAction::visibleChanged, button, [choice, button] { button->setVisible(choice->isVisible()); });
    bar_->insertWidget(stack_->count(), button);
    stack_->addWidget(page);
    return choice;
}

QWidget* TablePages::addButton(QAction* action) {
    QToolButton* const button = quietButton(action);
    bar_->addWidget(button);
    return button;
}

} // namespace fragscope::gui

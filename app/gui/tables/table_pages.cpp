#include "app/gui/tables/table_pages.h"

#include "app/gui/common/flow.h"
#include "app/gui/common/plain_text.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QEvent>
#include <QStackedWidget>
#include <QToolButton>

namespace fragscope::gui {

/// A row of buttons that wraps, so that no name is cut short.
class TablePages::Bar : public QWidget {
public:
    /// The buttons at the far end must be added last.
    void add(QWidget* button, bool isAtFarEnd) {
        button->setParent(this);
        buttons_.emplace_back(button, isAtFarEnd);
    }

protected:
    bool event(QEvent* event) override {
        if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest ||
            event->type() == QEvent::Show) {
            arrange();
        }
        return QWidget::event(event);
    }

private:
    void arrange() {
        auto shown = buttons_;
        std::erase_if(shown, [](const auto& one) { return one.first->isHidden(); });
        Flow flow(width(), shown.empty() ? 0 : shown.front().first->sizeHint().height(), 1);
        std::ranges::for_each(shown, [&](const auto& one) { flow.add(one.first->sizeHint().width() - tighter); });
        for (std::size_t i = 0; i < shown.size(); ++i) {
            const QRect last = flow.boxes.back();
            const bool moves = shown[i].second && flow.boxes[i].top() == last.top();
            shown[i].first->setGeometry(flow.boxes[i].translated(moves ? width() - 1 - last.right() : 0, 0));
        }
        setFixedHeight(shown.empty() ? 0 : flow.boxes.back().bottom() + 1);
    }

    /// A tool button asks for more room than its text and padding take.
    static constexpr int tighter = 8;
    std::vector<std::pair<QWidget*, bool>> buttons_;
};

TablePages::TablePages(QWidget* parent)
    : QWidget(parent), bar_(new Bar), stack_(new QStackedWidget), choices_(new QActionGroup(this)) {
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(bar_);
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
    bar_->add(button, false);
    stack_->addWidget(page);
    return choice;
}

QWidget* TablePages::addButton(QAction* action) {
    QToolButton* const button = quietButton(action);
    bar_->add(button, true);
    return button;
}

} // namespace fragscope::gui

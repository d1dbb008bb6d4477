#pragma once

#include "app/gui/tables/table_widget.h"

class QActionGroup;
class QStackedWidget;

namespace fragscope::gui {

/// Several tables in one place, with a row of buttons that picks the one to show.
class TablePages : public QWidget {
    Q_OBJECT

public:
    struct Page {
        /// The action's text is the page's name. Checking the action shows the page.
        QAction* choice = nullptr;
        TableWidget* table = nullptr;
    };

    explicit TablePages(QWidget* parent = nullptr);

    Page add(TableWidget* table, const QString& name = {});
    /// Adds a page that is not a table, and returns its choice.
    QAction* addOther(QWidget* page, const QString& name);
    /// Adds a button at the far end of the row of buttons.
    QWidget* addButton(QAction* action);

Q_SIGNALS:
    void pageChanged();

private:
    class Bar;

    Bar* bar_;
    QStackedWidget* stack_;
    QActionGroup* choices_;
};

} // namespace fragscope::gui

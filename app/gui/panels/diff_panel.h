#pragma once

#include "app/gui/panels/panel.h"
#include "app/gui/tables/table_pages.h"

class QLabel;

namespace fragscope::gui {

struct Actions;

class DiffPanel : public Panel {
    Q_OBJECT

public:
    DiffPanel(ViewState& viewState, const Actions& actions, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    void showTotals();
    void loadPages();

    QLabel* totals_;
    TablePages* body_;
    /// The tables of changed ranges, owners, modules and memory pages.
    std::array<TablePages::Page, 4> pages_;
    QAction* eachRun_;
    ScenePtr shown_;
};

} // namespace fragscope::gui

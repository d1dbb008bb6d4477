#pragma once

#include "app/gui/panels/panel.h"
#include "app/gui/tables/table_pages.h"

class QLabel;

namespace fragscope::gui {

struct Actions;

class DiffPanel : public Panel {
    Q_OBJECT

public:
    DiffPanel(Session& session, const Actions& actions, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    QLabel* totals_;
    TablePages* body_;
    /// Ranges, owners and modules.
    std::array<TablePages::Page, 3> pages_;
    std::shared_ptr<const Diff> shown_;
};

} // namespace fragscope::gui

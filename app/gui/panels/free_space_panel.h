#pragma once

#include "app/gui/panels/panel.h"
#include "engine/analysis/free_space.h"

namespace fragscope::gui {

class Histogram;

class FreeSpacePanel : public Panel {
    Q_OBJECT

public:
    explicit FreeSpacePanel(Session& session, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    void selectSizes(Bytes least, Bytes limit);

    Histogram* histogram_;
    TableWidget* table_;
    std::shared_ptr<const std::vector<FreeBlock>> blocks_;
    Job job_;
};

} // namespace fragscope::gui

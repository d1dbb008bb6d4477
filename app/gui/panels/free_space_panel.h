#pragma once

#include "app/gui/panels/panel.h"
#include "app/gui/tables/table_pages.h"
#include "engine/analysis/space/free_space.h"

namespace fragscope {
struct Fit;
} // namespace fragscope

class QLabel;

namespace fragscope::gui {

class FitBox;
class Histogram;

class FreeSpacePanel : public Panel {
    Q_OBJECT

public:
    explicit FreeSpacePanel(ViewState& viewState, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void selectSizes(Bytes least, Bytes limit);
    /// `asked` is false when only the capture has changed, not the request. The selection must then be kept.
    void answer(bool asked);
    void showFit(const CapturePtr& capture, const Fit& fit, bool asked);
    void showNoFit(const QString& text);
    void showPreview();

    FitBox* fitBox_;
    QLabel* caption_;
    Histogram* histogram_;
    TablePages::Page freeBlocks_;
    TablePages::Page blockers_;
    TablePages::Page inTheWay_;
    std::shared_ptr<const std::vector<FreeBlock>> blocks_;
    /// The ranges that the last answer selected.
    RangeSet lit_;
    Job job_;
    Job fitJob_;
};

} // namespace fragscope::gui

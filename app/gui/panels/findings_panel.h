#pragma once

#include "app/gui/panels/panel.h"

class QLabel;

namespace fragscope::gui {

class FindingCard;

/// What `explain` says, as a card for each finding. Choosing one shows its ranges on the map.
class FindingsPanel : public Panel {
    Q_OBJECT

public:
    explicit FindingsPanel(ViewState& viewState, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    FindingCard* addCard();
    void markChosen();
    void copy() const;

    QLabel* verdict_;
    QLabel* caveats_;
    QVBoxLayout* list_;
    /// They are reused, so that focus and scrolling survive a live refresh. Those past the findings are hidden.
    std::vector<FindingCard*> cards_;
    Scene::Side shown_;
};

} // namespace fragscope::gui

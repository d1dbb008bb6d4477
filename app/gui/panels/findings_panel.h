#pragma once

#include "app/gui/panels/panel.h"

class QLabel;

namespace fragscope::gui {

class FindingCard;

/// The findings of `explain`, one card each. Choosing a card shows its ranges on the map.
class FindingsPanel : public Panel {
    Q_OBJECT

public:
    explicit FindingsPanel(ViewState& viewState, QWidget* parent = nullptr);

    /// Puts the findings on the clipboard, as Markdown.
    void copy() const;

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    FindingCard* addCard();
    const RangeSet& rangesOfCard(std::size_t card) const;
    void markChosen();

    QLabel* verdict_;
    QLabel* caveats_;
    QVBoxLayout* list_;
    /// Cards are reused, so that focus and scrolling survive a live refresh. Spare cards are hidden.
    std::vector<FindingCard*> cards_;
    Scene::Side shown_;
};

} // namespace fragscope::gui

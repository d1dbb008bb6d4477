#pragma once

#include "app/gui/session/view_state.h"

class QAction;

namespace fragscope::gui {

class FlameView;

/// The flame graph of a traced moment, linked to the map both ways. It does no work while it is hidden.
class FlamePage : public QWidget {
    Q_OBJECT

public:
    explicit FlamePage(ViewState& viewState, QWidget* parent = nullptr);

    void setMoment(const TracedMomentPtr& moment);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void rebuild();
    void select(std::size_t node);
    void highlightSelection();

    ViewState& viewState_;
    TracedMomentPtr moment_;
    /// The moment that the graph on screen is of.
    TracedMomentPtr drawn_;
    FlameView* view_;
    QAction* fromCallSites_;
    Job buildJob_;
    Job selectJob_;
    Job highlightJob_;
};

} // namespace fragscope::gui

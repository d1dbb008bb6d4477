#pragma once

#include "app/gui/session/view_state.h"
#include "app/gui/tables/table_widget.h"

class QVBoxLayout;

namespace fragscope::gui {

/// A tab of the side panel. It follows the active side, and does no work while it is hidden.
class Panel : public QWidget {
    Q_OBJECT

public:
    explicit Panel(ViewState& viewState, QWidget* parent = nullptr);

    /// Puts the focus in the topmost field or table, or else on the first button.
    void focusMainControl();

protected:
    virtual void present(const ScenePtr& scene, const Scene::Side& side) = 0;

    ViewState& viewState() const { return viewState_; }
    QVBoxLayout& column() const { return *column_; }
    /// A table that is linked to the map.
    TableWidget* makeTable(TableStyle style) const;

    void showEvent(QShowEvent* event) override;

private:
    void invalidate();
    void catchUp();

    ViewState& viewState_;
    QVBoxLayout* column_;
    bool stale_ = true;
};

} // namespace fragscope::gui

#pragma once

#include <QWidget>

namespace fragscope::gui {

class ViewState;

/// The key figures above the map. In a comparison they are side B's, with side A's beneath.
class Headline : public QWidget {
    Q_OBJECT

public:
    explicit Headline(ViewState& viewState, QWidget* parent = nullptr);

protected:
    /// Hides the last figures if there is no room for all, since a shortened one would lose its unit.
    void resizeEvent(QResizeEvent* event) override;
};

} // namespace fragscope::gui

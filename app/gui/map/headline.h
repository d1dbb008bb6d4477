#pragma once

#include <QWidget>

namespace fragscope::gui {

class ViewState;

/// The key figures above the map. In a comparison they are side B's, with side A's beneath.
class Headline : public QWidget {
    Q_OBJECT

public:
    explicit Headline(ViewState& viewState, QWidget* parent = nullptr);
};

} // namespace fragscope::gui

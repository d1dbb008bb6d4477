#pragma once

#include <QWidget>

namespace fragscope::gui {

class ViewState;

/// The few figures above the map. While comparing they are B's, with A's beneath.
class Headline : public QWidget {
    Q_OBJECT

public:
    explicit Headline(ViewState& viewState, QWidget* parent = nullptr);
};

} // namespace fragscope::gui

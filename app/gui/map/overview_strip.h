#pragma once

#include "render/view/map_view.h"

namespace fragscope::gui {

class ViewState;

/// The whole map in one row, with a frame around the part in view. It is visible only while the map is zoomed in. It
/// keeps its space when hidden, so that the map does not move under the pointer.
class OverviewStrip : public QWidget {
    Q_OBJECT

public:
    OverviewStrip(ViewState& viewState, MapView& map, QWidget* parent = nullptr);

    void setColours(Palette palette);
    /// The frame around the part of the map that is in view.
    QRect marker() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void followView();
    void forgetPicture();
    QRect track() const;
    QImage drawPicture(std::size_t cellCount) const;
    void centreOn(Position position);

    ViewState& viewState_;
    MapView& map_;
    Palette palette_;
    /// A pixel for each cell.
    QImage picture_;
};

} // namespace fragscope::gui

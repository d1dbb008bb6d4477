#pragma once

#include "render/view/map_view.h"

#include <QTimer>

class QKeyEvent;
class QMouseEvent;

namespace fragscope {

/// Turns mouse and keyboard events into a MapView's signals. The mouse and the arrow keys move one cursor.
class MapInput {
public:
    explicit MapInput(MapView& view);

    /// Returns true if the event was consumed.
    bool handle(QEvent& event);
    /// Call this when the map has moved, so that something else is under the cursor.
    void mapMoved();
    void zoomAtCursor(double factor);

private:
    struct Place {
        std::size_t pane = 0;
        std::size_t cell = 0;
    };
    struct Drag {
        Qt::MouseButton button = Qt::NoButton;
        Place start;
        QPoint pressedAt;
        QPoint last;
        bool moved = false;
    };

    void press(const QMouseEvent& event);
    void move(const QMouseEvent& event);
    void release(const QMouseEvent& event);
    void doubleClick(const QMouseEvent& event);
    bool keyPress(const QKeyEvent& event);
    void requestMenu(int delayMilliseconds);
    void stepSideways(int direction);
    void stepRows(int rows);

    std::optional<Place> placeAt(QPoint point);
    std::optional<Place> cursor();
    /// The cursor, or the middle of the last pane if there is none.
    Place cursorOrMiddle();
    std::optional<MapHit> hitAtCursor();
    void moveCursor(std::optional<QPoint> point);
    void moveCursor(Place place);
    void zoomAt(Place place, double factor);
    void pan(std::int64_t cells);
    std::int64_t columns();

    MapView& view_;
    std::optional<QPoint> cursor_;
    std::optional<Drag> drag_;
    /// The address to zoom around. It is kept between steps, since rounding to a cell each time would make it drift.
    std::optional<Address> zoomAnchor_;
    /// The cell and the result of the last zoom, if that was inwards.
    std::optional<std::pair<std::size_t, Viewport>> lastZoomIn_;
    QTimer hoverRefresh_;
    /// The menu waits a moment, since a right click may be the start of a double-click.
    QTimer menuDelay_;
    MapHit menuPlace_;
};

} // namespace fragscope

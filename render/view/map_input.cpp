#include "render/view/map_input.h"

#include <QApplication>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QWheelEvent>

#include <cmath>

namespace fragscope {
namespace {

constexpr double zoomPerNotch = 1.5;
constexpr double zoomPerKey = 2;
constexpr double dragPixelsPerDoubling = 40;
constexpr int menuDelayMilliseconds = 200;
constexpr double wheelNotch = 120;

} // namespace

MapInput::MapInput(MapView& view) : view_(view) {
    hoverRefresh_.setSingleShot(true);
    menuDelay_.setSingleShot(true);
    QObject::connect(&menuDelay_, &QTimer::timeout, &view_, [this] { Q_EMIT view_.menuRequested(menuPlace_); });
    QObject::connect(&hoverRefresh_, &QTimer::timeout, &view_, [this] { Q_EMIT view_.hovered(hitAtCursor()); });
}

void MapInput::mapMoved() {
    if (cursor_) {
        hoverRefresh_.start(0);
    }
}

bool MapInput::handle(QEvent& event) {
    switch (event.type()) {
    case QEvent::MouseButtonPress: press(static_cast<QMouseEvent&>(event)); return true;
    case QEvent::MouseMove: move(static_cast<QMouseEvent&>(event)); return true;
    case QEvent::MouseButtonRelease: release(static_cast<QMouseEvent&>(event)); return true;
    case QEvent::MouseButtonDblClick: doubleClick(static_cast<QMouseEvent&>(event)); return true;
    case QEvent::KeyPress: return keyPress(static_cast<QKeyEvent&>(event));
    case QEvent::Wheel: {
        const auto& wheel = static_cast<QWheelEvent&>(event);
        moveCursor(wheel.position().toPoint());
        zoomAtCursor(std::pow(zoomPerNotch, wheel.angleDelta().y() / wheelNotch));
        return true;
    }
    case QEvent::Leave:
    case QEvent::Hide: moveCursor(std::nullopt); return false;
    case QEvent::FocusOut:
        if (!view_.underMouse()) {
            moveCursor(std::nullopt);
        }
        return false;
    default: return false;
    }
}

void MapInput::requestMenu(int delayMilliseconds) {
    if (const auto hit = hitAtCursor()) {
        menuPlace_ = *hit;
        menuDelay_.start(delayMilliseconds);
    }
}

void MapInput::press(const QMouseEvent& event) {
    menuDelay_.stop();
    moveCursor(event.pos());
    if (const auto place = cursor()) {
        drag_ = Drag{event.button(), *place, event.pos(), event.pos()};
    }
}

void MapInput::move(const QMouseEvent& event) {
    if (!drag_ || !event.buttons().testFlag(drag_->button)) {
        drag_.reset();
        moveCursor(event.pos());
        return;
    }
    Drag& drag = *drag_;
    if (!drag.moved && (event.pos() - drag.pressedAt).manhattanLength() < QApplication::startDragDistance()) {
        return;
    }
    if (!drag.moved) {
        drag.moved = true;
        moveCursor(std::nullopt);
        view_.setCursor(drag.button == Qt::RightButton ? Qt::SizeVerCursor : Qt::ClosedHandCursor);
    }
    const QPoint from = std::exchange(drag.last, event.pos());
    if (drag.button == Qt::RightButton) {
        // Up or right zooms in.
        const QPoint step = event.pos() - from;
        zoomAt(drag.start, std::exp2((step.x() - step.y()) / dragPixelsPerDoubling));
    } else {
        const MapGeometry& geometry = view_.frame().geometry;
        const std::size_t pane = drag.start.pane;
        pan(static_cast<std::int64_t>(geometry.cellAt(pane, from) - geometry.cellAt(pane, event.pos())));
    }
}

void MapInput::release(const QMouseEvent& event) {
    const bool isClick = drag_ && !drag_->moved && event.button() == Qt::LeftButton;
    if (drag_ && !drag_->moved && event.button() == Qt::RightButton) {
        requestMenu(menuDelayMilliseconds);
    }
    drag_.reset();
    view_.unsetCursor();
    if (const auto hit = hitAtCursor(); hit && isClick) {
        Q_EMIT view_.picked(*hit, event.modifiers().testFlag(Qt::ControlModifier));
    }
    moveCursor(event.pos());
}

void MapInput::doubleClick(const QMouseEvent& event) {
    menuDelay_.stop();
    drag_.reset();
    moveCursor(event.pos());
    if (event.button() == Qt::RightButton) {
        Q_EMIT view_.viewportRequested({});
    } else if (const auto hit = hitAtCursor()) {
        Q_EMIT view_.activated(*hit);
    }
    zoomAnchor_.reset();
}

bool MapInput::keyPress(const QKeyEvent& event) {
    const bool panning = event.modifiers().testFlag(Qt::ShiftModifier);
    const int direction =
        event.key() == Qt::Key_Left || event.key() == Qt::Key_Up || event.key() == Qt::Key_PageUp ? -1 : 1;
    const auto hit = hitAtCursor();
    switch (event.key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoomAtCursor(zoomPerKey); return true;
    case Qt::Key_Minus: zoomAtCursor(1 / zoomPerKey); return true;
    case Qt::Key_Home:
    case Qt::Key_0: Q_EMIT view_.viewportRequested({}); break;
    case Qt::Key_Left:
    case Qt::Key_Right: panning ? pan(direction * columns() / 8) : stepSideways(direction); break;
    case Qt::Key_Up:
    case Qt::Key_Down: panning ? pan(direction * columns()) : stepRows(direction); break;
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
        pan(direction * columns() * static_cast<std::int64_t>(view_.projection().grid().rows / 2));
        break;
    case Qt::Key_A: moveCursor(Place{0, cursorOrMiddle().cell}); break;
    case Qt::Key_B: moveCursor(Place{view_.frame().panes.size() - 1, cursorOrMiddle().cell}); break;
    case Qt::Key_Menu:
    case Qt::Key_F10:
        moveCursor(cursorOrMiddle());
        requestMenu(0);
        break;
    case Qt::Key_Escape: Q_EMIT view_.selectionCleared(); break;
    case Qt::Key_Space:
        if (hit) {
            Q_EMIT view_.picked(*hit, event.modifiers().testFlag(Qt::ControlModifier));
        }
        break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (hit) {
            Q_EMIT view_.activated(*hit);
        }
        break;
    default: return false;
    }
    zoomAnchor_.reset();
    return true;
}

void MapInput::stepSideways(int direction) {
    Place place = cursorOrMiddle();
    const std::vector<MapCell>& cells = view_.frame().panes[place.pane].cells;
    CellSpan run = stepAround(cells, place.cell);
    do {
        if (direction < 0 ? run.first == 0 : run.last == cells.size()) {
            pan(direction * columns());
            return;
        }
        run = stepAround(cells, direction < 0 ? run.first - 1 : run.last);
    } while (cells[run.first].isOutside());
    place.cell = (run.first + run.last) / 2;
    moveCursor(place);
}

void MapInput::stepRows(int rows) {
    Place place = cursorOrMiddle();
    const std::vector<MapCell>& cells = view_.frame().panes[place.pane].cells;
    // Above the first row the unsigned index wraps around, so one check catches both ends.
    for (place.cell += rows * columns(); place.cell < cells.size(); place.cell += rows * columns()) {
        // In a row that ends early, the cursor goes to its last cell.
        if (!cells[alignDown(place.cell, columns())].isOutside()) {
            place.cell = cells[place.cell].isOutside() ? runAround(cells, place.cell).first - 1 : place.cell;
            moveCursor(place);
            return;
        }
    }
    pan(rows * columns());
}

std::optional<MapInput::Place> MapInput::placeAt(QPoint point) {
    const MapGeometry& geometry = view_.frame().geometry;
    const auto pane = geometry.paneAt(point);
    return pane ? std::optional(Place{*pane, geometry.cellAt(*pane, point)}) : std::nullopt;
}

std::optional<MapInput::Place> MapInput::cursor() {
    return cursor_ && !view_.isEmpty() ? placeAt(*cursor_) : std::nullopt;
}

MapInput::Place MapInput::cursorOrMiddle() {
    const Grid grid = view_.projection().grid();
    return cursor().value_or(Place{view_.frame().panes.size() - 1, grid.rows / 2 * grid.columns + grid.columns / 2});
}

std::optional<MapHit> MapInput::hitAtCursor() {
    const auto place = cursor();
    return place ? view_.hitAt(place->pane, place->cell) : std::nullopt;
}

void MapInput::moveCursor(std::optional<QPoint> point) {
    if (std::exchange(cursor_, point) != point) {
        zoomAnchor_.reset();
        Q_EMIT view_.hovered(hitAtCursor());
    }
}

void MapInput::moveCursor(Place place) {
    moveCursor(view_.frame().geometry.rectOf(place.pane, {place.cell, place.cell + 1}).center());
}

void MapInput::zoomAtCursor(double factor) {
    zoomAt(cursorOrMiddle(), factor);
}

void MapInput::zoomAt(Place place, double factor) {
    const Projection projection = view_.projection();
    if (place.pane >= view_.frame().panes.size() || place.cell >= projection.grid().cellCount()) {
        return;
    }
    const Range range = projection.rangeOf(place.cell);
    // Headings and the ends of the map can push the anchor off the pointer for a step.
    const bool goesOn = factor > 1 && lastZoomIn_ == std::pair(place.cell, projection.viewport());
    if (!zoomAnchor_ || (!goesOn && !range.contains(*zoomAnchor_))) {
        const auto hit = view_.hitAt(place.pane, place.cell);
        zoomAnchor_ = hit ? hit->address : range.start;
    }
    const Viewport next = projection.zoomed(factor, place.cell, *zoomAnchor_);
    lastZoomIn_ = factor > 1 ? std::optional(std::pair(place.cell, next)) : std::nullopt;
    Q_EMIT view_.viewportRequested(next);
}

void MapInput::pan(std::int64_t cells) {
    Q_EMIT view_.viewportRequested(view_.projection().panned(cells));
}

std::int64_t MapInput::columns() {
    return static_cast<std::int64_t>(view_.projection().grid().columns);
}

} // namespace fragscope

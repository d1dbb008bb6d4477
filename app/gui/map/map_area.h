#pragma once

#include "render/view/map_view.h"

namespace fragscope::gui {

class HoverCard;
class Legend;
class Lens;
class OverviewStrip;
class ViewState;

/// The map with its overview, legend or lens, and tooltip, tied to the view state.
class MapArea : public QWidget {
    Q_OBJECT

public:
    MapArea(ViewState& viewState, MapView::Renderer renderer, QWidget* parent = nullptr);

    MapView& map() const { return *map_; }
    void setColouring(Colouring colouring);

    /// In a low window, the map gets the room of the legend and the lens.
    void setCompact(bool isCompact);
    /// Copies the selected regions as tab-separated text.
    void copySelection() const;

private:
    void showScene();
    void showTitles();
    void showColours();
    void showHover();
    void pick(const MapHit& hit, bool extend);
    void showMenu(const MapHit& hit);
    Range blockAt(const MapHit& hit) const;

    ViewState& viewState_;
    MapView* map_;
    HoverCard* card_;
    OverviewStrip* overview_;
    Legend* legend_;
    Lens* lens_;
    bool isCompact_ = false;
    Colouring colouring_ = Colouring::ByKind;
};

} // namespace fragscope::gui

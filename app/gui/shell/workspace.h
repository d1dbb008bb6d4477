#pragma once

#include "render/view/map_view.h"

#include <QSplitter>

namespace fragscope::gui {

class Capturer;
class CaptureStrip;
class Document;
class MapArea;
class MemoryHeadline;
class ViewState;
class SidePanel;
class Timeline;
struct Actions;
struct Preferences;

/// The page with the map, and the commands that concern only what is on it.
class Workspace : public QSplitter {
    Q_OBJECT

public:
    Workspace(ViewState& viewState, Capturer& capturer, Timeline& timeline, const Actions& actions,
              MapView::Renderer renderer, QWidget* parent = nullptr);

    MapArea& mapArea() const { return *mapArea_; }
    CaptureStrip& strip() const { return *strip_; }

    /// An image of the map and its legend, without the hover effects.
    QImage picture();

    void restore(const Preferences& preferences);
    void store(Preferences& preferences) const;

protected:
    void focusInEvent(QFocusEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QLayout* makeBottomRow();
    /// Hides the buttons, which the menus have too, if the names of the captures would be cut short.
    void fitBottomRow();
    void connectView();
    void showView();
    void connectComparison();

    ViewState& viewState_;
    Document& document_;
    const Actions& actions_;
    MapArea* mapArea_;
    CaptureStrip* strip_;
    SidePanel* sidePanel_;
    QWidget* headline_;
    MemoryHeadline* memoryHeadline_;
    /// The choices of scale and colours, which the Memory view does not have.
    QWidget* addressControls_;
    QWidget* controls_;
    bool userSetWidths_ = false;
};

} // namespace fragscope::gui

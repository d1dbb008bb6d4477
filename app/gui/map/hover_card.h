#pragma once

#include "app/gui/map/hover_text.h"

namespace fragscope::gui {

/// The map's tooltip. It is a child of the map and not a window, so it follows the pointer with no delay or flicker.
class HoverCard : public QWidget {
    Q_OBJECT

public:
    explicit HoverCard(QWidget* map);

    void showFor(const Scene& scene, const MapHit& hit);
    /// The tooltip's complete text, before any line is shortened.
    QString text() const { return content_.whole(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    HoverText content_;
};

} // namespace fragscope::gui

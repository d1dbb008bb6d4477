#pragma once

#include "app/gui/state/scene.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

/// The map's tooltip. It is a child of the map and not a window, so it follows the pointer with no delay or flicker.
class HoverCard : public QWidget {
    Q_OBJECT

public:
    explicit HoverCard(QWidget* map);

    void showFor(const Scene& scene, const MapHit& hit);
    /// Its lines, as shown before any shortening.
    QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    enum class Style : std::uint8_t { Title, Plain, Sentence, Faint, Note, Path, Addresses };
    struct Line {
        QString text;
        Style style = Style::Plain;

        /// The rest are shortened to one line.
        bool wraps() const { return style == Style::Sentence || style == Style::Note; }
    };

    static QFont fontOf(Style style);
    static int heightOf(const Line& line);
    void describe(const Scene& scene, const MapHit& hit);

    std::vector<Line> lines_;
    /// Beside the title.
    QString tag_;
};

} // namespace fragscope::gui

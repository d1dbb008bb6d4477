#pragma once

#include "app/gui/session/scene.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

/// What the tooltip says of a place on the map.
struct HoverText {
    enum class Style : std::uint8_t { Title, Plain, Sentence, Faint, Note, Path, Addresses };
    struct Line {
        QString text;
        Style style = Style::Plain;

        /// The rest are shortened to one line.
        bool wraps() const { return style == Style::Sentence || style == Style::Note; }
    };

    std::vector<Line> lines;
    /// Beside the title.
    QString tag;

    QString whole() const;
};

HoverText hoverTextFor(const Scene& scene, const MapHit& hit);

} // namespace fragscope::gui

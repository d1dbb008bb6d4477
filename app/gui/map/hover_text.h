#pragma once

#include "app/gui/session/scene.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

/// The tooltip's content for a place on the map.
struct HoverText {
    enum class Style : std::uint8_t { Title, Plain, Sentence, Faint, Note, Path, Addresses };
    struct Line {
        QString text;
        Style style = Style::Plain;

        /// A line that does not wrap is shortened to fit.
        bool wraps() const { return style == Style::Sentence || style == Style::Note; }
    };

    std::vector<Line> lines;
    /// Shown beside the title.
    QString tag;

    QString whole() const;
};

HoverText hoverTextFor(const Scene& scene, const MapHit& hit);

} // namespace fragscope::gui

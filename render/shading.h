#pragma once

#include "render/cells.h"
#include "render/palette.h"

namespace fragscope {

/// How to draw one cell. The OpenGL and QPainter canvases both take these and decide nothing themselves.
/// resources/shaders/cells.frag reads the same layout.
struct Texel {
    static constexpr std::uint32_t hatched = 1;
    /// Draws a line of the background colour on the cell's left, where another allocation ends.
    static constexpr std::uint32_t separated = 2;
    static constexpr std::uint32_t outlineTop = 4;
    static constexpr std::uint32_t outlineBottom = 8;
    /// The side of an outline, on the first or last cell of a run. Unless it is thin, it fills the cell.
    static constexpr std::uint32_t outlineSide = 16;
    static constexpr std::uint32_t thinOutline = 32;
    static constexpr int flagBits = 8;

    /// A cell of a heap is filled from the bottom like a glass, in this many steps.
    static constexpr int levels = 15;

    /// The cell's colour in the low 24 bits, then four bits for each of the two levels.
    std::uint32_t fill = 0;
    /// The flags in the low bits, and the outline's colour in the bits above them.
    std::uint32_t style = 0;

    Rgb colour() const { return fill & 0xffffff; }
    void setColour(Rgb colour) { fill = (fill & 0xff000000) | colour; }
    /// Up to the first level the cell has the colour of blocks in use, and from there up to the second that of pinned
    /// memory. Above that it has its own colour.
    int liveLevel() const { return static_cast<int>(fill >> 24 & 15); }
    int pinnedLevel() const { return static_cast<int>(fill >> 28); }
    void setLevels(int live, int pinned) { fill = colour() | static_cast<std::uint32_t>(live | pinned << 4) << 24; }

    bool has(std::uint32_t flag) const { return (style & flag) != 0; }
    /// The colour as seen from afar.
    Rgb average(const Colours& colours) const;
    Rgb outlineColour() const { return style >> flagBits; }

    friend bool operator==(const Texel&, const Texel&) = default;
};

struct Shading {
    std::vector<Texel> texels;
    /// Rings mark changes and selections that are too narrow to notice. There are none if too many would be needed.
    std::vector<CellSpan> changeRings;
    std::vector<CellSpan> selectionRings;
};

/// Takes the lines between regions out of the room of a label that names them all.
void clearDividers(Shading& shading, std::span<const MapCell> cells, CellSpan room);

/// Tints and outlines the previewed blocks, which are free or would become free, over the existing shading.
void shadePreview(Shading& shading, const Capture& capture, const Projection& projection,
                  std::span<const MapCell> cells, const RangeSet& blocks, const Colours& colours);

/// `hover` outlines the region at that address, and more thinly the rest of its module or allocation.
Shading shade(const MapLayer& layer, const Projection& projection, std::span<const MapCell> cells,
              const Palette& palette, std::optional<Address> hover);

/// The same for the Memory view. `hover` is the range to outline.
Shading shadeMemory(const MapLayer& layer, const Projection& projection, std::span<const MapCell> cells,
                    const Colours& colours, std::optional<Range> hover);

} // namespace fragscope

#include "render/shading.h"

#include "render/seeker.h"

namespace fragscope {
namespace {

/// A run of at most this many cells would vanish under the sides of an outline, so it gets none.
constexpr std::size_t narrowRun = 3;
constexpr std::size_t mostRings = 12;
constexpr double unchangedFade = 0.62;
/// Stronger, since a faded block in use must not look like pinned memory.
constexpr double unchangedMemoryFade = 0.85;
/// The lines between the regions of one module or allocation are faint, so that it reads as one block.
constexpr double innerLineFade = 0.2;
/// A cell with many regions fades by its share of free space, up to this amount.
constexpr double sparseFade = 0.5;
constexpr double unselectedFade = 0.72;
constexpr double previewTint = 0.22;

/// The runs of consecutive cells, within `within`, for which `test` holds.
template <typename Test>
std::vector<CellSpan> runsWhere(std::span<const MapCell> cells, CellSpan within, const Test& test) {
    std::vector<CellSpan> runs;
    for (std::size_t i = within.first; i < within.last; ++i) {
        if (!test(cells[i])) {
            continue;
        }
        if (runs.empty() || runs.back().last != i) {
            runs.push_back({i, i});
        }
        ++runs.back().last;
    }
    return runs;
}

void outline(std::vector<Texel>& texels, std::size_t columns, CellSpan run, Rgb colour, std::uint32_t weight = 0) {
    for (std::size_t i = run.first; i < run.last; ++i) {
        const bool atSide = i == run.first || i + 1 == run.last || i % columns == 0 || (i + 1) % columns == 0;
        const std::uint32_t edges = (i < run.first + columns ? Texel::outlineTop : 0) |
                                    (i + columns >= run.last ? Texel::outlineBottom : 0) |
                                    (atSide && run.size() > narrowRun ? Texel::outlineSide : 0);
        if (edges != 0) {
            const std::uint32_t kept = texels[i].style & (Texel::hatched | Texel::separated);
            texels[i].style = kept | edges | weight | colour << Texel::flagBits;
        }
    }
}

std::vector<CellSpan> ringsFor(std::vector<CellSpan> runs) {
    std::erase_if(runs, [](CellSpan run) { return run.size() > 2 * narrowRun; });
    return runs.size() > mostRings ? std::vector<CellSpan>() : runs;
}

/// A region's colour where it changed, and where it did not.
struct Fills {
    Rgb changed = 0;
    Rgb unchanged = 0;
};

bool isOfAnOddModule(std::span<const Module> modules, const Region& region, Seeker& seeker) {
    if (region.kind != Kind::Image || modules.empty()) {
        return false;
    }
    const std::size_t index = seeker.seek(modules, region.range.start, [](const Module& it) { return it.range.start; });
    return index % 2 == 1 && modules[index].range.contains(region.range.start);
}

Fills fillsOf(const MapLayer& layer, const Region& region, const Palette& palette, Seeker& moduleSeeker) {
    const Colours& colours = palette.colours;
    Rgb colour =
        region.range == layer.largestFree() ? colours.largestFreeFill : palette.colourOf(layer.capture(), region);
    if (palette.colouring == Colouring::ByKind && region.state == State::Committed &&
        isOfAnOddModule(layer.capture().modules(), region, moduleSeeker)) {
        colour = Colours::alternate(colour);
    }
    if (layer.changed().empty() || palette.colouring == Colouring::ByResidency) {
        return {colour, colour};
    }
    return {region.state == State::Reserved ? colours.tinted(colour) : colour,
            region.isUsed() ? blend(colour, colours.free, unchangedFade) : colour};
}

void separate(Texel& texel, const Region& previous, const Region& region, const Colours& colours) {
    if (previous.isUsed() && previous.allocationBase == region.allocationBase) {
        texel.setColour(blend(texel.colour(), colours.background, innerLineFade));
    } else {
        texel.style |= Texel::separated;
    }
}

/// Each share that is not zero gets at least one level, so that the smallest block is visible.
void showHeap(Texel& texel, HeapMix heap, const Colours& colours) {
    const auto levelsOf = [](int share) { return share == 0 ? 0 : std::max((share * Texel::levels + 127) / 255, 1); };
    const int gone = 255 - heap.live - heap.pinned - heap.returnable - heap.unread;
    const int live = levelsOf(heap.live);
    const int rest = std::max({gone, int{heap.returnable}, int{heap.unread}});
    // Shares are rounded down, so a full cell can seem to have a little left.
    const bool isFull = rest <= 2;
    if (live == Texel::levels || isFull) {
        texel.setColour(live == Texel::levels ? colours.of(Type::Heap) : colours.pinned);
    } else if (rest == gone) {
        texel.setColour(colours.free);
    } else {
        texel.setColour(rest == int{heap.returnable} ? colours.returnable : colours.faintInk);
    }
    const int liveLevel = live % Texel::levels;
    texel.setLevels(liveLevel, isFull || live == Texel::levels ? liveLevel
                                                               : std::min(live + levelsOf(heap.pinned), Texel::levels));
    texel.style |= heap.startsBlock ? Texel::separated : 0;
}

/// Applies the shading that varies from cell to cell within a region.
void showContents(Texel& texel, const MapCell& cell, const Region& region, const Palette& palette) {
    const Colours& colours = palette.colours;
    if (palette.colouring == Colouring::ByResidency && region.isUsed()) {
        texel.setColour(cell.paged ? colours.change : palette.colourOf(region, cell.pages));
    }
    if (cell.heap && palette.colouring == Colouring::ByKind) {
        showHeap(texel, *cell.heap, colours);
    }
    if (cell.usedShare < 255) {
        texel.setColour(blend(texel.colour(), colours.free, sparseFade * (255 - cell.usedShare) / 255));
    }
}

std::vector<Texel> fill(const MapLayer& layer, std::span<const MapCell> cells, const Palette& palette) {
    const Colours& colours = palette.colours;
    const auto& regions = layer.capture().regions();
    std::vector<Texel> texels(cells.size(), {colours.background});
    Fills fills;
    Seeker moduleSeeker;
    for (std::size_t i = 0; i < cells.size() && !cells[i].isOutside(); ++i) {
        const MapCell& cell = cells[i];
        const Region& region = regions[cell.region];
        const bool begins = i == 0 || cells[i - 1].region != cell.region;
        if (begins) {
            fills = fillsOf(layer, region, palette, moduleSeeker);
        }
        Texel& texel = texels[i] = {cell.changed ? fills.changed : fills.unchanged, cell.folded ? Texel::hatched : 0};
        showContents(texel, cell, region, palette);
        const bool hasRoomForLine = i + 1 < cells.size() && cells[i + 1].region == cell.region;
        if (begins && hasRoomForLine && i > 0) {
            separate(texel, regions[cells[i - 1].region], region, colours);
        }
    }
    return texels;
}

std::vector<Texel> fillMemory(const MapLayer& layer, std::span<const MapCell> cells, const Colours& colours) {
    const bool fades = std::ranges::any_of(cells, &MapCell::changed);
    std::vector<Texel> texels(cells.size(), {colours.background});
    Seeker moduleSeeker;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const MapCell& cell = cells[i];
        if (!cell.parts) {
            continue;
        }
        const MapCell& before = cells[remainderOf(i, 1)];
        const bool continues = i > 0 && before.region == cell.region;
        if (continues && before.parts == cell.parts && before.changed == cell.changed && !cell.heap && !before.heap) {
            texels[i].fill = texels[i - 1].fill;
        } else if (fades && !cell.changed) {
            texels[i].setColour(blend(colours.of(*cell.parts), colours.free, unchangedMemoryFade));
        } else if (cell.heap) {
            showHeap(texels[i], *cell.heap, colours);
        } else {
            texels[i].setColour(cell.parts->filled == 0 ? colours.background : colours.of(*cell.parts));
            if (texels[i].colour() == colours.of(Part::CodeAndFiles) &&
                isOfAnOddModule(layer.capture().modules(), layer.capture().regions()[cell.region], moduleSeeker)) {
                texels[i].setColour(Colours::alternate(texels[i].colour()));
            }
        }
        texels[i].style |= cell.parts->filled == 0 ? Texel::hatched : 0;
        const auto allocationOf = [&](const MapCell& one) {
            return layer.capture().regions()[one.region].allocationBase;
        };
        if (!continues && !before.isOutside() && allocationOf(before) != allocationOf(cell) && i + 1 < cells.size() &&
            cells[i + 1].region == cell.region) {
            texels[i].style |= Texel::separated;
        }
    }
    return texels;
}

bool isFree(const MapCell& cell, const Capture& capture) {
    return !cell.isOutside() && capture.regions()[cell.region].isFree();
}

void fadeUnselected(std::vector<Texel>& texels, std::span<const MapCell> cells, const Colours& colours) {
    // Blending is slow, and most cells are like the one before.
    std::pair<std::uint32_t, Rgb> last{~std::uint32_t{0}, 0};
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!cells[i].selected && !cells[i].isOutside()) {
            if (texels[i].fill != last.first) {
                const Rgb colour = texels[i].average(colours);
                last = {texels[i].fill,
                        colour == colours.background ? colour : blend(colour, colours.free, unselectedFade)};
            }
            texels[i].fill = last.second;
        }
    }
}

void markSelectionAndChanges(Shading& shading, std::size_t columns, std::span<const MapCell> cells,
                             const Colours& colours) {
    const CellSpan all{0, cells.size()};
    const auto selected = runsWhere(cells, all, [](const MapCell& cell) { return cell.selected; });
    if (!selected.empty()) {
        fadeUnselected(shading.texels, cells, colours);
    }
    for (const CellSpan run : selected) {
        outline(shading.texels, columns, run, colours.selection);
    }
    shading.selectionRings = ringsFor(selected);
    shading.changeRings =
        ringsFor(runsWhere(cells, all, [&](const MapCell& cell) { return cell.changed || cell.paged; }));
}

} // namespace

Rgb Texel::average(const Colours& colours) const {
    if (pinnedLevel() == 0) {
        return colour();
    }
    const Rgb filling = blend(colours.pinned, colours.of(Type::Heap), static_cast<double>(liveLevel()) / pinnedLevel());
    return blend(colour(), filling, static_cast<double>(pinnedLevel()) / levels);
}

void clearDividers(Shading& shading, std::span<const MapCell> cells, CellSpan room) {
    for (std::size_t i = room.first + 1; i + 1 < room.last; ++i) {
        if (cells[i].region != cells[i - 1].region && cells[i].region == cells[i + 1].region) {
            shading.texels[i].fill = shading.texels[i + 1].fill;
            shading.texels[i].style &= ~Texel::separated;
        }
    }
}

void shadePreview(Shading& shading, const Capture& capture, const Projection& projection,
                  std::span<const MapCell> cells, const RangeSet& blocks, const Colours& colours) {
    for (const Range block : blocks.ranges()) {
        const CellSpan run = projection.cellsOf(block);
        for (std::size_t i = run.first; i < run.last; ++i) {
            if (isFree(cells[i], capture)) {
                shading.texels[i].setColour(blend(colours.free, colours.selection, previewTint));
            }
        }
        outline(shading.texels, projection.grid().columns, run, colours.selection, Texel::thinOutline);
    }
}

Shading shade(const MapLayer& layer, const Projection& projection, std::span<const MapCell> cells,
              const Palette& palette, std::optional<Address> hover) {
    const Capture& capture = layer.capture();
    const Colours& colours = palette.colours;
    const std::size_t columns = projection.grid().columns;
    Shading shading{fill(layer, cells, palette)};

    const auto isFreeCell = [&](const MapCell& cell) { return isFree(cell, capture); };
    for (const CellSpan run : runsWhere(cells, projection.cellsOf(layer.largestFree()), isFreeCell)) {
        outline(shading.texels, columns, run, colours.largestFree);
    }
    if (hover && capture.limits().space().contains(*hover)) {
        const CellSpan part = projection.cellsOf(capture.regionHolding(*hover).range);
        outline(shading.texels, columns, projection.cellsOf(capture.wholeAt(*hover)), colours.ink, Texel::thinOutline);
        outline(shading.texels, columns, part, colours.ink);
    }
    markSelectionAndChanges(shading, columns, cells, colours);
    return shading;
}

Shading shadeMemory(const MapLayer& layer, const Projection& projection, std::span<const MapCell> cells,
                    const Colours& colours, std::optional<Range> hover) {
    const std::size_t columns = projection.grid().columns;
    Shading shading{fillMemory(layer, cells, colours)};
    for (const CellSpan run :
         runsWhere(cells, hover ? projection.cellsOf(*hover) : CellSpan(), std::not_fn(&MapCell::isOutside))) {
        outline(shading.texels, columns, run, colours.ink);
    }
    markSelectionAndChanges(shading, columns, cells, colours);
    return shading;
}

} // namespace fragscope

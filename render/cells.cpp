#include "render/cells.h"

#include <bit>

namespace fragscope {

std::vector<MapCell> resolveCells(const MapLayer& layer, const Projection& projection, const RangeSet& selection,
                                  bool withPages) {
    std::vector<MapCell> cells(projection.grid().cellCount());
    const std::span<const Region> regions = layer.capture().regions();
    const Range space = layer.capture().limits().space();
    const auto startOf = [](const Region& region) { return region.range.start; };
    Seeker starts;
    Seeker firstRegions;
    Seeker lastRegions;
    Seeker folds;
    Address start = projection.startOf(0);
    for (std::size_t i = 0; i < cells.size() && space.contains(start); ++i) {
        const Address next = projection.startOf(i + 1, starts);
        const Range range = space.intersection({start, std::max(next, start + 1)});
        const RegionSpan span{firstRegions.seek(regions, start, startOf),
                              lastRegions.seek(regions, range.end - 1, startOf) + 1};
        MapCell& cell = cells[i] = layer.resolve(range, span, selection);
        if (withPages) {
            layer.resolvePages(cell, range, span);
            // When pages are shown, changes of pages are highlighted instead of changes of layout.
            cell.changed = false;
        } else {
            layer.resolveHeap(cell, range);
        }
        cell.folded = projection.scale().isFoldedAt(std::max(start, startOf(regions[cell.region])), folds);
        start = next;
    }
    return cells;
}

Address addressShown(const MapLayer& layer, const Projection& projection, std::size_t index, const MapCell& cell) {
    Range range = projection.rangeOf(index);
    if (!cell.isOutside()) {
        range = range.intersection(layer.capture().regions()[cell.region].range);
    }
    // Rounded, since digits finer than the cell would only be noise.
    return alignDown(range.start + range.size() / 2, std::bit_floor(std::max<Bytes>(range.size() / 2, 1)));
}

CellSpan runAround(std::span<const MapCell> cells, std::size_t index) {
    CellSpan run{index, index + 1};
    while (run.first > 0 && cells[run.first - 1].region == cells[index].region) {
        --run.first;
    }
    while (run.last < cells.size() && cells[run.last].region == cells[index].region) {
        ++run.last;
    }
    return run;
}

} // namespace fragscope

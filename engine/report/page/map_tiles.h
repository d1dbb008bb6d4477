#pragma once

#include "engine/model/heap.h"

namespace fragscope {

/// A piece of a map in a report. The tiles of a map follow each other without gaps.
struct MapTile {
    Address start = 0;
    std::uint64_t width = 0;
    /// The names of two colours in page.css. The first fills `percent` of the tile from the bottom.
    std::string_view colour;
    std::string_view rest;
    int percent = 100;
    /// It is the same on the other side of a comparison.
    bool isPale = false;
    std::string name;
    std::string figures;
};

/// The widths of a report's address space maps, on which very large ranges are drawn smaller.
class TileScale {
public:
    explicit TileScale(std::span<const CapturePtr> captures);

    /// The range must start and end where regions do.
    std::uint64_t widthOf(Range range) const;

private:
    std::vector<Address> edges_;
    std::vector<std::uint64_t> positions_;
};

// Small neighbours share a tile, so that there are not many more than `most`.

std::vector<MapTile> addressTiles(const Capture& capture, const TileScale& scale, const RangeSet& changed,
                                  std::size_t most);
/// The widths are resident bytes. There are no tiles if those are not known. `heap` may be null.
std::vector<MapTile> memoryTiles(const Capture& capture, const Heap* heap, std::size_t most);

/// What the colour stands for, as the legend says it.
std::string titleOfColour(std::string_view colour);

} // namespace fragscope

#pragma once

#include "engine/report/page/page.h"

namespace fragscope {

/// The maps of a report, in the form that its script reads.
struct MapData {
    /// JSON, compressed with gzip, in base 64. page.js describes it.
    std::string packed;
    /// The colours on the Memory map and on the Address space map. A map with none is left out.
    std::array<std::vector<std::string_view>, 2> colours;
};

/// The maps are made coarser until they take at most `room` bytes.
MapData mapDataOf(std::span<const PageSide> sides, const std::array<RangeSet, 2>& changed, Bytes room);

} // namespace fragscope

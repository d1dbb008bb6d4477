#pragma once

#include "engine/model/capture.h"

#include <functional>
#include <map>

namespace fragscope {

/// What one owner, or one sort of nameless memory, has.
struct Holding {
    Bytes size = 0;
    Bytes committed = 0;
    std::size_t blocks = 0;
    std::vector<Range> ranges;
};

/// By a name that reads well in a sentence, and that stays the same from one capture to the next.
using Holdings = std::map<std::string, Holding>;
using RegionFilter = std::function<bool(std::size_t region)>;

/// Of the used regions that pass the filter, or of all.
Holdings holdingsOf(const Capture& capture, const RegionFilter& counts = {});

/// The few that hold most.
struct Holders {
    /// "frames.bin (3.97 GiB in 254 blocks) and private memory (16 MiB)"
    std::string text;
    RangeSet ranges;
};

enum class Measure : std::uint8_t { Size, Count };

Holders mainHolders(const Capture& capture, const RegionFilter& counts = {}, Measure measure = Measure::Size);

} // namespace fragscope

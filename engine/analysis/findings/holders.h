#pragma once

#include "engine/model/capture.h"

#include <functional>

namespace fragscope {

/// The few owners, or sorts of nameless memory, that hold most of some space.
struct Holders {
    /// "frames.bin (3.97 GiB in 254 blocks) and reserved memory (16 MiB)"
    std::string text;
    RangeSet ranges;
};

enum class Measure : std::uint8_t { Size, Count };

/// Among the used regions for which `counts(position)` holds, or among all.
Holders mainHolders(const Capture& capture, const std::function<bool(std::size_t)>& counts = {},
                    Measure measure = Measure::Size);

/// "a", "a and b", "a, b and c"
std::string listInWords(std::span<const std::string> items);

} // namespace fragscope

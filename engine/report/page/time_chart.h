#pragma once

#include "engine/analysis/usage/summary.h"

#include <iosfwd>

namespace fragscope {

/// Writes an HTML figure of one gauge over time, or nothing if it is never known. `marks` are the times of the sides.
void writeTimeChart(std::ostream& out, std::span<const CaptureEntry> history, Gauge gauge,
                    std::span<const Timestamp> marks);

} // namespace fragscope

#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/base/result.h"

#include <functional>

namespace fragscope {

using CaptureLoader = std::function<Result<CapturePtr>(const CaptureEntry&)>;

/// The entries with the same process and recording as `chosen`, up to and including it.
std::vector<CaptureEntry> historyOf(std::span<const CaptureEntry> entries, const CaptureEntry& chosen);

/// Finds what keeps growing in a recording and, if the trend is steady, when a limit will be reached. `entries` must be
/// of one process and in order. At most twelve are loaded. The finding's ranges refer to the last capture.
Result<std::optional<Finding>> findGrowth(std::span<const CaptureEntry> entries, const CaptureLoader& load,
                                          bool isHeapTraced = false);

} // namespace fragscope

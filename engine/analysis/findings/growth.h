#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/base/result.h"

#include <functional>

namespace fragscope {

using CaptureLoader = std::function<Result<CapturePtr>(const CaptureEntry&)>;

/// The entries of the chosen one's process and recording, up to that one.
std::vector<CaptureEntry> historyOf(std::span<const CaptureEntry> entries, const CaptureEntry& chosen);

/// What keeps growing in a recording and, where the trend is steady, when a limit will be reached. `entries` are of
/// one process, in order, and it loads at most nine of them. The ranges are in the last.
Result<std::optional<Finding>> findGrowth(std::span<const CaptureEntry> entries, const CaptureLoader& load);

} // namespace fragscope

#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/base/result.h"

#include <functional>

namespace fragscope {

using CaptureLoader = std::function<Result<CapturePtr>(const CaptureEntry&)>;

/// What keeps growing in a recording and, where the trend is steady, when a limit will be reached. `entries` are of
/// one process, in order, and it loads at most nine of them. The ranges are in the last.
Result<std::optional<Finding>> findGrowth(std::span<const CaptureEntry> entries, const CaptureLoader& load);

} // namespace fragscope

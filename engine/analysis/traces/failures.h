#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/analysis/traces/call_sites.h"
#include "engine/analysis/traces/replay.h"

namespace fragscope {

/// The first of each call at each blamed line, with the count of them all. The hook does not know the lines.
std::vector<Failure> failuresBySite(std::span<const Failure> failures, const Blame& blame);

/// Why the call failed, and who made what was in the way, from the capture that was taken while it waited.
Finding explainFailure(const Failure& failure, const Capture& capture, std::span<const TracedMapping> mappings,
                       const Blame& blame);

/// For one that has no capture.
Finding explainFailure(const Failure& failure, const Blame& blame);

} // namespace fragscope

#pragma once

#include "engine/analysis/space/fit.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// `blockers` must come from `capture`.
Table blockerTable(const CapturePtr& capture, std::vector<Blocker> blockers);

Report fitReport(const CapturePtr& capture, const Fit& fit);

} // namespace fragscope

#pragma once

#include "engine/analysis/traces/trial_verdict.h"
#include "engine/report/table/table.h"

namespace fragscope {

Report trialReport(const Trial& trial);

} // namespace fragscope

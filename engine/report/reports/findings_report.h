#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/report/table/table.h"

namespace fragscope {

Table findingTable(std::vector<Finding> findings);

Report findingsReport(const Explanation& explanation, const Figures& figures);

} // namespace fragscope

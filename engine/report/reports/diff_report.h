#pragma once

#include "engine/analysis/diff/diff.h"
#include "engine/analysis/usage/summary.h"
#include "engine/report/table/table.h"

#include <memory>

namespace fragscope {

using DiffPtr = std::shared_ptr<const Diff>;

Table rangeChangeTable(const DiffPtr& diff);
Table ownerChangeTable(const DiffPtr& diff);
Table moduleChangeTable(const DiffPtr& diff);

/// The totals and the three tables. The table of owners comes first in a comparison by owner.
Report diffReport(const DiffPtr& diff, const Summary& before, const Summary& after);

} // namespace fragscope

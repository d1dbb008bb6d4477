#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/report/table/table.h"

namespace fragscope {

Table failureTable(const TracedMomentPtr& moment);
/// `sites` are the moment's own, or its heap's.
Table callSiteTable(const TracedMomentPtr& moment, const std::vector<CallSite>& sites);
/// Those of the heap if it was traced, and otherwise of the mappings. Without a trace, the table has no rows.
Table mainCallSiteTable(const TracedMomentPtr& moment, const CapturePtr& capture);
Table mappingTable(const TracedMomentPtr& moment);
Table callTable(const TracedMomentPtr& moment, std::vector<Event> calls);
Table frameTable(std::vector<Frame> frames);

/// The counts, the failures, the call sites, the live mappings and the heaps' modes.
Report eventsReport(const TracedMomentPtr& moment);

} // namespace fragscope

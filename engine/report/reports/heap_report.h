#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/base/result.h"
#include "engine/report/table/table.h"

namespace fragscope {

struct HeapQuestion {
    /// Lead with the blocks that nothing points to.
    bool leaks = false;
    /// List single blocks in place of all the other tables.
    bool blocks = false;
};

/// Reports on the traced heap, or else on the capture's own. It fails, saying why, if there is neither, or if the heap
/// cannot answer the question. `moment` may be null.
Result<Report> heapReport(const CapturePtr& capture, const TracedMomentPtr& moment, HeapQuestion question);

} // namespace fragscope

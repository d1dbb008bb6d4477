#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/analysis/usage/summary.h"
#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/report/table/table.h"

#include <chrono>

namespace fragscope {

struct QueryLimits {
    std::chrono::milliseconds time = std::chrono::seconds(20);
    /// The memory for the result, sorting and every other step. A query also gets twice the size of the tables, so that
    /// a capture of any size can be listed and sorted.
    Bytes memory = 256 * mebibyte;
};

/// What a query can ask about. The view "captures" holds `entries`, and all the others describe `capture`.
struct QuerySubject {
    CapturePtr capture;
    std::vector<CaptureEntry> entries;
    /// Either may be null.
    TracedMomentPtr traced;
    std::shared_ptr<const Finding> growth;
};

/// Runs one read-only SQL statement.
/// The query runs on a copy in memory, so it can reach no file. The limits apply once that copy is made.
Result<Table> runQuery(const QuerySubject& subject, const std::string& statement, Progress& progress,
                       const QueryLimits& limits = {});

} // namespace fragscope

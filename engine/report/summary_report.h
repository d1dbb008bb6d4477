#pragma once

#include "engine/analysis/summary.h"
#include "engine/report/table.h"

namespace fragscope {

/// The headline figures, the target's limits and the summary by type. `captureCount` is that of the source.
Report summaryReport(const TitledCapture& titled, std::size_t captureCount);

/// Who the capture is of, and the limits that it lived under, as rows of a name and a value.
Table factTable(const Capture& capture);

/// A row for each capture. Its columns are also those of the SQL view "captures".
Table captureTable(std::vector<CaptureEntry> entries);

} // namespace fragscope

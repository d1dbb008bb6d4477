#pragma once

#include "engine/analysis/usage/summary.h"
#include "engine/model/contents.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// What a summary says of where its capture came from.
struct SourceFacts {
    std::size_t captureCount = 1;
    /// Whether sending that file to someone would give them a program's arguments. Known only for a capture file.
    std::optional<bool> holdsCommandLine;
};

/// The headline figures, the target's limits and the summary by type.
Report summaryReport(const TitledCapture& titled, const SourceFacts& source = {},
                     Contents contents = Contents::LeftOut);

/// Who the capture is of, and the limits that it lived under, as rows of a name and a value.
Table factTable(const Capture& capture);

/// A row for each capture. Its columns are also those of the SQL view "captures".
Table captureTable(std::vector<CaptureEntry> entries);

} // namespace fragscope

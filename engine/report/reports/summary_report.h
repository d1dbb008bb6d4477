#pragma once

#include "engine/analysis/usage/summary.h"
#include "engine/model/contents.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// The facts that a summary gives about the capture's source.
struct SourceFacts {
    std::size_t captureCount = 1;
    /// Whether sending that file to someone would give them a program's arguments. Known only for a capture file.
    std::optional<bool> holdsCommandLine;
};

/// What matters most about the memory, the headline figures, the target's limits and the summary by type. `heap` is
/// the one that the summary was made with.
Report summaryReport(const TitledCapture& titled, const Summary& summary, const Heap* heap,
                     const SourceFacts& source = {}, Contents contents = Contents::LeftOut);

/// The parts of the resident memory that are not empty.
Table partTable(const Summary& summary);

/// The captured process and its limits, as rows of a name and a value.
Table factTable(const Capture& capture, const Summary& summary, Contents contents = Contents::LeftOut);

/// A row for each capture. Its columns are also those of the SQL view "captures".
Table captureTable(std::vector<CaptureEntry> entries);

} // namespace fragscope

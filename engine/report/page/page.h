#pragma once

#include "engine/analysis/findings/findings.h"
#include "engine/analysis/traces/moment.h"
#include "engine/analysis/usage/memory_wording.h"
#include "engine/memory/process_memory.h"
#include "engine/model/contents.h"
#include "engine/report/table/table.h"

namespace fragscope {

struct PageSide {
    TitledCapture titled;
    /// These three may be null. `memory` is read only with Contents::Included.
    TracedMomentPtr traced;
    std::shared_ptr<const Finding> growth;
    MemoryPtr memory;
    std::vector<std::string> warnings;
};

struct PageRequest {
    /// One side, or sides A and B.
    std::vector<PageSide> sides;
    /// The captures of the last side's process, in order, if it has more than one.
    std::vector<CaptureEntry> history;
    Contents contents = Contents::LeftOut;
};

struct Chapter {
    std::string title;
    Report report;
};

/// What a report for someone else says, apart from its pictures.
struct PageText {
    std::string title;
    /// A line for each side.
    std::vector<std::string> subjects;
    Lead lead;
    /// The pictures come between these two.
    std::vector<Chapter> findings;
    std::vector<Chapter> details;
    /// For each side, the addresses that differ on the other. Empty unless they are compared by address.
    std::array<RangeSet, 2> changed;
    bool isShortOfAddresses = false;
};

PageText pageTextOf(const PageRequest& request);

} // namespace fragscope

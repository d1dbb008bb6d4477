#pragma once

#include "engine/import/windows/blocks.h"
#include "engine/model/counters.h"
#include "engine/model/page_set.h"

#include <functional>

namespace fragscope {

/// Which pages of a Windows process are in memory.
class WorkingSet {
public:
    /// Records the attributes that QueryWorkingSetEx gave for a page. Pages must be added in address order.
    void add(Range page, std::uint64_t attributes);

    const PageSet& pages() const { return pages_; }
    bool holds(Address address) const { return pages_.stateAt(address).resident; }
    /// Windows does not report dirty or swapped pages, so those counters stay unknown. Shared means potentially shared.
    Counters countersOf(Range range) const;

private:
    PageSet pages_;
};

/// Mirrors PSAPI_WORKING_SET_EX_INFORMATION.
struct PageQuery {
    Address address = 0;
    std::uint64_t attributes = 0;
};

/// The two system calls that query a working set. Neither pages anything in.
struct WorkingSetCalls {
    /// The entries that QueryWorkingSet gives, in any order; nothing if it fails.
    std::function<std::optional<std::vector<std::uint64_t>>()> list;
    /// Fills in the attributes with QueryWorkingSetEx. Returns false on failure, or to stop the reading.
    std::function<bool(std::span<PageQuery>)> describe;
};

/// Reads the pages of the committed blocks. The cost is proportional to the resident memory if `calls.list` succeeds,
/// and otherwise to the committed memory.
std::optional<WorkingSet> readWorkingSet(const WorkingSetCalls& calls, WindowsBlocks blocks, Bytes pageSize);

/// Reads only the first page of each allocation.
std::optional<WorkingSet> readFirstPages(const WorkingSetCalls& calls, WindowsBlocks blocks, Bytes pageSize);

} // namespace fragscope

#pragma once

#include "engine/import/windows/blocks.h"
#include "engine/model/counters.h"
#include "engine/model/page_set.h"

#include <functional>

namespace fragscope {

/// Which pages of a Windows process are in memory.
class WorkingSet {
public:
    /// The attributes that QueryWorkingSetEx gave for a page. Pages come in address order.
    void add(Range page, std::uint64_t attributes);

    const PageSet& pages() const { return pages_; }
    bool holds(Address address) const { return pages_.stateAt(address).resident; }
    /// Windows does not say what is dirty or swapped, so those stay unknown. Shared means that it could be.
    Counters countersOf(Range range) const;

private:
    PageSet pages_;
};

/// As PSAPI_WORKING_SET_EX_INFORMATION.
struct PageQuery {
    Address address = 0;
    std::uint64_t attributes = 0;
};

/// The system's two calls. Neither pages anything in.
struct WorkingSetCalls {
    /// The entries that QueryWorkingSet gives, in any order; nothing if it fails.
    std::function<std::optional<std::vector<std::uint64_t>>()> list;
    /// Has QueryWorkingSetEx fill in the attributes. False if it fails, or to give up.
    std::function<bool(std::span<PageQuery>)> describe;
};

/// The pages of the committed blocks. With the list, the cost follows what is resident; without, what is committed.
std::optional<WorkingSet> readWorkingSet(const WorkingSetCalls& calls, WindowsBlocks blocks, Bytes pageSize);

/// The first page of each allocation, and no other.
std::optional<WorkingSet> readFirstPages(const WorkingSetCalls& calls, WindowsBlocks blocks, Bytes pageSize);

} // namespace fragscope

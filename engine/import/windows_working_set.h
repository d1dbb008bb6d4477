#pragma once

#include "engine/model/counters.h"

namespace fragscope {

/// Which pages of a Windows process are in memory, as runs.
class WorkingSet {
public:
    /// The attributes that QueryWorkingSetEx gave for a page. Pages come in address order.
    void add(Range page, std::uint64_t attributes);

    bool holds(Address address) const { return countersOf({address, address + 1})[Counter::Resident] > 0; }
    /// Windows does not say what is dirty or swapped, so those stay unknown. Shared means that it could be.
    Counters countersOf(Range range) const;

private:
    struct Run {
        Range range;
        std::uint64_t attributes = 0;
    };
    std::vector<Run> runs_;
};

} // namespace fragscope

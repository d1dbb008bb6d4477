#pragma once

#include "engine/model/limits.h"

namespace fragscope {

/// What a request demands of its address.
struct Constraints {
    /// A power of two.
    Bytes alignment = 1;
    /// If set, the caller chooses the address, somewhere in this range.
    std::optional<Range> within;
};

/// Free space, or space that would be free.
struct Gap {
    Range range;
    /// The region above the gap grows down, so the system keeps a guard gap free below it.
    bool underStack = false;
};

/// The part of the gap that the system can hand out at all, whether or not the request names an address.
Range openPartOf(Gap gap, const Limits& limits);

/// The largest part of the gap that one request could get. It may be empty.
Range roomIn(Gap gap, const Limits& limits, const Constraints& constraints = {});

} // namespace fragscope

#pragma once

#include "engine/model/limits.h"

namespace fragscope {

/// What a request demands of its address.
struct Constraints {
    /// A power of two.
    Bytes alignment = 1;
    /// The caller names the address, somewhere in this range.
    std::optional<Range> within;
};

/// Free space, or space that would be free.
struct Gap {
    Range range;
    /// The region above grows down, so the system keeps its distance.
    bool underStack = false;
};

/// The part of the gap that the system would give to anyone, by address or not.
Range openPartOf(Gap gap, const Limits& limits);

/// The most of the gap that one request could get; empty if nothing.
Range roomIn(Gap gap, const Limits& limits, const Constraints& constraints = {});

} // namespace fragscope

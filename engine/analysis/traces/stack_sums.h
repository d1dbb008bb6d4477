#pragma once

#include "engine/analysis/traces/moment.h"

namespace fragscope {

/// What one call stack holds: live blocks if the heap was traced, and otherwise mappings.
struct StackSum {
    StackId stack = 0;
    Bytes size = 0;
    std::uint64_t count = 0;
};

/// In the order of the stacks' ids.
std::vector<StackSum> sumsByStack(const TracedMoment& moment);
/// The blocks or mappings that sumsByStack() counts for these stacks.
RangeSet rangesOfStacks(const TracedMoment& moment, std::span<const StackSum> stacks);

/// The function, or where that is unknown the module and offset.
std::string shortNameOf(const Frame& frame);
/// The short names of a stack's frames, outermost first. Never empty.
std::vector<std::string> pathOf(const Trace& trace, StackId stack);

} // namespace fragscope

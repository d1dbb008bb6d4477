#pragma once

#include "engine/analysis/diff/diff.h"
#include "engine/base/result.h"

namespace fragscope {

enum class Direction : std::uint8_t { Out, In };

template <>
inline constexpr std::array enumNames<Direction>{"out", "in"};

/// What pages allow, and whether other processes can share them.
struct PageAttributes {
    bool readWrite : 1 = false;
    bool readOnly : 1 = false;
    bool execute : 1 = false;
    bool copyOnWrite : 1 = false;
    bool shareable : 1 = false;

    friend bool operator==(const PageAttributes&, const PageAttributes&) = default;
};

/// Any of "RW", "RO", "EX", "CW" and "SH", with spaces between.
std::string formatAttributes(PageAttributes attributes);

/// Pages of one allocation that came into memory or left it.
struct PageChange {
    Direction direction = Direction::In;
    /// From the first of them to the last.
    Range range;
    /// Less than the range, if other pages lie between them.
    Bytes size = 0;
    /// The first one's region, in the capture in which they were in memory.
    std::size_t region = 0;
    /// Those that any of them has.
    PageAttributes attributes;
};

struct PageDiff {
    CapturePtr before;
    CapturePtr after;
    Bytes in = 0;
    Bytes out = 0;
    /// The part of `in` that is potentially shared. The rest is private.
    Bytes sharedIn = 0;
    /// The change in all that is resident and potentially shared. A page that was copied on writing counts here and
    /// not in the runs, since its address was in memory all along.
    std::int64_t sharedDelta = 0;
    /// Contiguous and alike. Those that left come first, and each direction is in address order.
    std::vector<PageChange> runs;

    Bytes privateIn() const { return in - sharedIn; }
    std::int64_t net() const { return static_cast<std::int64_t>(in - out); }
    std::int64_t privateDelta() const { return net() - sharedDelta; }
    const Capture& holderOf(const PageChange& change) const {
        return change.direction == Direction::In ? *after : *before;
    }
};

/// Fails unless both captures have pages and their addresses correspond.
Result<PageDiff> diffPages(const Diff& diff);

/// One for each allocation and direction, in the order of the runs.
std::vector<PageChange> mergedByAllocation(const PageDiff& diff);

RangeSet rangesOf(const PageDiff& diff, Direction direction);

} // namespace fragscope

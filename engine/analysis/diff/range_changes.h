#pragma once

#include "engine/model/capture.h"

namespace fragscope {

enum class RangeChangeKind : std::uint8_t { Added, Removed, Resized, Reprotected };

template <>
inline constexpr std::array enumNames<RangeChangeKind>{"added", "removed", "resized", "reprotected"};

/// Addresses that are not what they were. Where one thing took another's place, there is a removal and an addition.
struct RangeChange {
    RangeChangeKind kind = RangeChangeKind::Added;
    /// For a resize, the part that was gained or lost.
    Range range;
    /// The region that was there, and the one that is. For a resize, the one that grew or shrank.
    std::size_t before = 0;
    std::size_t after = 0;
    /// The change in used address space.
    std::int64_t delta = 0;
};

struct RangeChanges {
    /// By start.
    std::vector<RangeChange> changes;
    Bytes becameUsed = 0;
    Bytes becameFree = 0;
};

/// Whether two regions that overlap, one from each capture, are the same memory and not one in the other's place.
bool isSameMemory(const Capture& before, const Region& was, const Capture& after, const Region& is);

/// Compares address by address, so a mapping that only split or merged is no change.
RangeChanges rangeChanges(const Capture& before, const Capture& after);

} // namespace fragscope

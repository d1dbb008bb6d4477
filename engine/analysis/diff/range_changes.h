#pragma once

#include "engine/model/capture.h"

namespace fragscope {

enum class RangeChangeKind : std::uint8_t { Added, Removed, Resized, Reprotected };

template <>
inline constexpr std::array<const char*, 4> enumNames<RangeChangeKind>{"added", "removed", "resized", "reprotected"};

/// A range that differs between two captures. Memory that was replaced appears as a removal and an addition.
struct RangeChange {
    RangeChangeKind kind = RangeChangeKind::Added;
    /// For a resize, the part that was gained or lost.
    Range range;
    /// Region indexes in the two captures. For a resize, both refer to the region that grew or shrank.
    std::size_t before = 0;
    std::size_t after = 0;
    /// The change in used address space.
    std::int64_t delta = 0;
};

struct RangeChanges {
    /// Sorted by start address.
    std::vector<RangeChange> changes;
    Bytes becameUsed = 0;
    Bytes becameFree = 0;
};

/// Whether two overlapping regions, one from each capture, are the same memory. False if one replaced the other.
bool isSameMemory(const Capture& before, const Region& was, const Capture& after, const Region& is);

/// Compares address by address, so a mapping that only split or merged is no change.
RangeChanges rangeChanges(const Capture& before, const Capture& after);

} // namespace fragscope

#pragma once

#include "engine/analysis/diff/owner_changes.h"
#include "engine/analysis/diff/range_changes.h"

namespace fragscope {

/// Addresses mean nothing from one run of a program to the next, so those are compared by owner alone.
enum class Comparison : std::uint8_t { ByAddress, ByOwner };

template <>
inline constexpr std::array enumNames<Comparison>{"address", "owner"};

struct Diff {
    CapturePtr before;
    CapturePtr after;
    Comparison comparison = Comparison::ByAddress;
    /// By address, the space that became used or free; by owner, the sums of the owners' gains and losses.
    /// Either way, added - removed is the change in used bytes.
    Bytes added = 0;
    Bytes removed = 0;
    /// None by owner.
    std::vector<RangeChange> changes;
    std::vector<OwnerChange> owners;
    /// By owner, none is "moved", since all are.
    std::vector<ModuleChange> modules;
};

/// Without a `comparison`: by address for one process, or for two that are laid out alike, as after fork.
Diff diffCaptures(CapturePtr before, CapturePtr after, std::optional<Comparison> comparison = {});

/// What should stand out on the map of `side`, which is the diff's `before` or `after`.
RangeSet changedRanges(const Diff& diff, const Capture& side);

} // namespace fragscope

#pragma once

#include "engine/analysis/space/placement.h"
#include "engine/model/capture.h"

namespace fragscope {

/// Memory that can only move in one piece: a module, an allocation, a stack or a mapped file.
struct Unit {
    Range range;
    /// The index of the region that best represents the unit.
    std::size_t region = 0;
    /// Null unless the unit is a module.
    const Module* module = nullptr;
    /// False for the system's own pages, the main stack, and space whose state is unknown.
    bool movable = true;
    bool growsDown = false;
};

/// Indexes of units, from `first` up to, and not including, `last`.
struct UnitSpan {
    std::size_t first = 0;
    std::size_t last = 0;

    std::size_t size() const { return last - first; }
};

/// A capture as units and the gaps between them. It must not outlive the capture.
class Occupancy {
public:
    explicit Occupancy(const Capture& capture);

    const Capture& capture() const { return capture_; }
    /// In address order.
    const std::vector<Unit>& units() const { return units_; }
    /// The gap that removing these units would leave. For an empty span, the existing gap below unit `first`.
    Gap gapWithout(UnitSpan span) const;
    Bytes sizeOf(UnitSpan span) const { return sizesBefore_[span.last] - sizesBefore_[span.first]; }

private:
    const Capture& capture_;
    std::vector<Unit> units_;
    std::vector<Bytes> sizesBefore_{0};
};

} // namespace fragscope

#pragma once

#include "engine/analysis/space/placement.h"
#include "engine/model/capture.h"

namespace fragscope {

/// What could only move as a whole: a module, an allocation, a stack or a mapped file.
struct Unit {
    Range range;
    /// The region that best stands for it.
    std::size_t region = 0;
    /// Null unless it is one.
    const Module* module = nullptr;
    /// False for the system's own pages, the main stack, and space whose state is unknown.
    bool movable = true;
    bool growsDown = false;
};

/// Positions in the units, from `first` up to, and not including, `last`.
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
    /// The gap that there would be without these units. For an empty span, the one that is there, below `first`.
    Gap gapWithout(UnitSpan span) const;
    Bytes sizeOf(UnitSpan span) const { return sizesBefore_[span.last] - sizesBefore_[span.first]; }

private:
    const Capture& capture_;
    std::vector<Unit> units_;
    std::vector<Bytes> sizesBefore_{0};
};

} // namespace fragscope

#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The sum over some regions.
struct Totals {
    std::size_t regions = 0;
    Bytes size = 0;
    Bytes committed = 0;
    Bytes privateCommit = 0;
    /// Unknown if it is for any used region among them.
    std::optional<Bytes> resident = 0;

    void add(const Capture& capture, std::size_t region);
    /// The counters do not say where in a region its pages are, so part of one makes `resident` unknown.
    void addPart(const Capture& capture, std::size_t region, Bytes partSize);
};

Totals totalsOf(const Capture& capture, RegionSpan span);
Totals totalsOf(const Capture& capture, const RangeSet& ranges);

/// Every allocation and free block, in address order.
std::vector<RegionSpan> allocationsOf(const Capture& capture);

/// The region that best stands for an allocation: its stack rather than the guard, say.
std::size_t mainRegionOf(const Capture& capture, RegionSpan allocation);

} // namespace fragscope

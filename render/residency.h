#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The predominant state of the pages in a cell.
enum class Residence : std::uint8_t { Unknown, Absent, Private, Shareable, Huge, Swapped };

struct ResidentMix {
    Residence residence = Residence::Unknown;
    /// The share of the used space that is resident or swapped, out of 255.
    std::uint8_t share = 0;
};

/// A capture's pages, indexed so that a range costs the same however many runs it holds.
class ResidencyIndex {
public:
    explicit ResidencyIndex(const PageSet& pages);

    /// `usedBytes` is how much of the range is used. The index must not outlive the pages.
    ResidentMix mixIn(Range range, Bytes usedBytes) const;
    Bytes residentIn(Range range) const;

private:
    /// The bytes for each Residence value, starting at Private.
    using Amounts = std::array<Bytes, 4>;
    Amounts amountsIn(Range range) const;

    const PageSet* pages_;
    /// Prefix sums: the amounts before each run, and then the totals.
    std::vector<Amounts> before_{Amounts{}};
};

/// For a capture without pages: the region's counters, spread evenly.
ResidentMix mixOfRegion(const Capture& capture, std::size_t region);

} // namespace fragscope

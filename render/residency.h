#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// What the pages of a cell mostly are.
enum class Residence : std::uint8_t { Unknown, Absent, Private, Shareable, Huge, Swapped };

struct ResidentMix {
    Residence residence = Residence::Unknown;
    /// Of 255: how much of the used space is resident or swapped.
    std::uint8_t share = 0;
};

/// A capture's pages, indexed so that a range costs the same however many runs it holds.
class ResidencyIndex {
public:
    explicit ResidencyIndex(const PageSet& pages);

    /// `usedBytes` is how much of the range is used. It must not outlive the pages.
    ResidentMix mixIn(Range range, Bytes usedBytes) const;
    Bytes residentIn(Range range) const;

private:
    /// Bytes of each residence, from Private on.
    using Amounts = std::array<Bytes, 4>;
    Amounts amountsIn(Range range) const;

    const PageSet* pages_;
    /// The sums before each run, and at the end.
    std::vector<Amounts> before_{Amounts{}};
};

/// For a capture without pages: the region's counters, spread evenly.
ResidentMix mixOfRegion(const Capture& capture, std::size_t region);

} // namespace fragscope

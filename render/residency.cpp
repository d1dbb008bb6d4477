#include "render/residency.h"

#include "render/scale.h"

#include <numeric>

namespace fragscope {
namespace {

constexpr std::size_t slotOf(Residence residence) {
    return indexOf(residence) - indexOf(Residence::Private);
}

std::size_t slotOf(PageState state) {
    if (!state.resident || state.huge) {
        return slotOf(state.resident ? Residence::Huge : Residence::Swapped);
    }
    return slotOf(state.shareable ? Residence::Shareable : Residence::Private);
}

ResidentMix mixOf(const std::array<Bytes, 4>& amounts, Bytes usedBytes) {
    const Bytes total = std::reduce(amounts.begin(), amounts.end());
    if (total == 0) {
        return {Residence::Absent};
    }
    const auto most = std::ranges::max_element(amounts) - amounts.begin();
    return {static_cast<Residence>(most + indexOf(Residence::Private)),
            static_cast<std::uint8_t>(scaledDown(total, 255, std::max(total, usedBytes)))};
}

} // namespace

ResidencyIndex::ResidencyIndex(const PageSet& pages) : pages_(&pages) {
    before_.reserve(pages.runs().size() + 1);
    for (const PageRun& run : pages.runs()) {
        before_.push_back(before_.back());
        before_.back()[slotOf(run.state)] += run.range.size();
    }
}

ResidencyIndex::Amounts ResidencyIndex::amountsIn(Range range) const {
    const auto runs = pages_->within(range);
    Amounts amounts{};
    if (runs.empty()) {
        return amounts;
    }
    const auto first = static_cast<std::size_t>(runs.data() - pages_->runs().data());
    std::ranges::transform(before_[first + runs.size()], before_[first], amounts.begin(), std::minus());
    amounts[slotOf(runs.front().state)] -= Range{runs.front().range.start, range.start}.size();
    amounts[slotOf(runs.back().state)] -= Range{range.end, runs.back().range.end}.size();
    return amounts;
}

ResidentMix ResidencyIndex::mixIn(Range range, Bytes usedBytes) const {
    return mixOf(amountsIn(range), usedBytes);
}

Bytes ResidencyIndex::residentIn(Range range) const {
    const Amounts amounts = amountsIn(range);
    return std::reduce(amounts.begin(), amounts.end()) - amounts[slotOf(Residence::Swapped)];
}

ResidentMix mixOfRegion(const Capture& capture, std::size_t region) {
    const Counters counters = capture.counters(region);
    const auto resident = counters[Counter::Resident];
    if (!resident) {
        return {};
    }
    const Bytes huge = std::min(*resident, counters[Counter::Huge].value_or(0));
    const Bytes shared = std::min(*resident - huge, counters[Counter::Shared].value_or(0));
    return mixOf({*resident - huge - shared, shared, huge, counters[Counter::Swapped].value_or(0)},
                 capture.regions()[region].range.size());
}

} // namespace fragscope

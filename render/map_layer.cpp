#include "render/map_layer.h"

#include "render/scale.h"

namespace fragscope {
namespace {

/// Marks that lie on free space are passed over, but only this many, so that a cell's cost stays bounded.
constexpr std::size_t mostMarksTried = 4;

} // namespace

MapLayer::MapLayer(CapturePtr capture, Range largestFree, RangeSet changed, RangeSet paged,
                   std::optional<HeapIndex> heap)
    : capture_(std::move(capture)), largestFree_(largestFree), changed_(std::move(changed)), paged_(std::move(paged)),
      heap_(std::move(heap)) {
    if (capture_->pages()) {
        residency_.emplace(*capture_->pages());
    }
    const auto& regions = capture_->regions();
    const auto count = static_cast<std::uint32_t>(regions.size());
    prefixes_.assign(count + 1, {.nextImage = count, .nextCommitted = count, .nextUsed = count});
    for (std::uint32_t i = 0; i < count; ++i) {
        prefixes_[i + 1].usedBytes = prefixes_[i].usedBytes + (regions[i].isUsed() ? regions[i].range.size() : 0);
        prefixes_[i + 1].usedCount = prefixes_[i].usedCount + (regions[i].isUsed() ? 1 : 0);
    }
    for (std::uint32_t i = count; i-- > 0;) {
        const bool committed = regions[i].state == State::Committed;
        prefixes_[i].nextImage = committed && regions[i].kind == Kind::Image ? i : prefixes_[i + 1].nextImage;
        prefixes_[i].nextCommitted = committed ? i : prefixes_[i + 1].nextCommitted;
        prefixes_[i].nextUsed = regions[i].isUsed() ? i : prefixes_[i + 1].nextUsed;
    }
}

MapCell MapLayer::resolve(Range range, const RangeSet& selection, std::size_t& hint) const {
    range = range.intersection(capture_->limits().space());
    if (range.empty()) {
        return {};
    }
    hint = regionAt(range.start, hint);
    const RegionSpan span{hint, regionAt(range.end - 1, hint) + 1};
    const auto selected = selection.within(range);
    const auto changed = changed_.within(range);
    MapCell cell{
        .region = static_cast<std::uint32_t>(hint), .changed = !changed.empty(), .selected = !selected.empty()};
    if (span.size() == 1) {
        return cell;
    }
    auto shown = bestUsedIn(selected, range, hint);
    if (!shown) {
        shown = bestUsedIn(changed, range, hint);
    }
    if (!shown) {
        shown = bestUsedIn(span);
    }
    if (shown) {
        cell.region = *shown;
        // The edge of a large change is no reason to make its neighbour look changed.
        cell.changed =
            cell.changed && (range.contains(changed.front()) ||
                             !changed_.within(capture_->regions()[*shown].range.intersection(range)).empty());
        cell.more = prefixes_[span.last].usedCount - prefixes_[span.first].usedCount - 1;
        if (cell.more > 1) {
            cell.usedShare = static_cast<std::uint8_t>(scaledDown(usedBytesIn(range, span), 255, range.size()));
        }
    }
    return cell;
}

void MapLayer::resolvePages(MapCell& cell, Range range, std::size_t hint) const {
    if (cell.isOutside() || !capture_->regions()[cell.region].isUsed()) {
        return;
    }
    range = range.intersection(capture_->limits().space());
    cell.pages = residency_ ? residency_->mixIn(range, usedBytesIn(range, {hint, regionAt(range.end - 1, hint) + 1}))
                            : mixOfRegion(*capture_, cell.region);
    cell.paged = !paged_.within(range).empty();
}

void MapLayer::resolveHeap(MapCell& cell, Range range) const {
    if (heap_ && !cell.isOutside() && capture_->regions()[cell.region].isUsed()) {
        cell.heap = heap_->mixIn(range.intersection(capture_->regions()[cell.region].range));
    }
}

// Doubling steps, because the next cell's region is nearly always close by.
std::size_t MapLayer::regionAt(Address address, std::size_t from) const {
    const std::span<const Region> regions = capture_->regions();
    std::size_t step = 1;
    while (from + step < regions.size() && regions[from + step].range.start <= address) {
        from += step;
        step *= 2;
    }
    const auto near = regions.subspan(from, std::min(step, regions.size() - from));
    const auto after = std::ranges::upper_bound(near, address, {}, [](const Region& r) { return r.range.start; });
    return from + static_cast<std::size_t>(after - near.begin()) - 1;
}

std::optional<std::uint32_t> MapLayer::bestUsedIn(RegionSpan span) const {
    const Prefix& prefix = prefixes_[span.first];
    for (const std::uint32_t candidate : {prefix.nextImage, prefix.nextCommitted, prefix.nextUsed}) {
        if (candidate < span.last) {
            return candidate;
        }
    }
    return std::nullopt;
}

std::optional<std::uint32_t> MapLayer::bestUsedIn(std::span<const Range> marks, Range range, std::size_t from) const {
    for (const Range mark : marks.first(std::min(marks.size(), mostMarksTried))) {
        const Range part = mark.intersection(range);
        from = regionAt(part.start, from);
        if (const auto best = bestUsedIn({from, regionAt(part.end - 1, from) + 1})) {
            return best;
        }
    }
    return std::nullopt;
}

Bytes MapLayer::usedBytesIn(Range range, RegionSpan span) const {
    const Region& first = capture_->regions()[span.first];
    const Region& last = capture_->regions()[span.last - 1];
    const Bytes outside =
        (first.isUsed() ? range.start - first.range.start : 0) + (last.isUsed() ? last.range.end - range.end : 0);
    return prefixes_[span.last].usedBytes - prefixes_[span.first].usedBytes - outside;
}

} // namespace fragscope

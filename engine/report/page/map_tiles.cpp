#include "engine/report/page/map_tiles.h"

#include "engine/analysis/usage/parts.h"
#include "engine/analysis/usage/totals.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace fragscope {
namespace {

constexpr Bytes unitOfWidth = 4 * kibibyte;

/// Divides items into runs of neighbours. A wide item stands alone.
std::vector<RegionSpan> tileGroups(std::span<const std::uint64_t> widths, std::size_t most) {
    const std::size_t longest = (widths.size() + most - 1) / most;
    const std::uint64_t wide = 8 * std::accumulate(widths.begin(), widths.end(), std::uint64_t{0}) / most;
    std::vector<RegionSpan> groups;
    for (std::size_t i = 0; i < widths.size(); ++i) {
        if (i == 0 || groups.back().size() >= longest || widths[i] > wide || widths[i - 1] > wide) {
            groups.push_back({i, i});
        }
        ++groups.back().last;
    }
    return groups;
}

std::string nameAmong(const Capture& capture, const Region& main, std::size_t count) {
    const std::string section = main.section == StringId::None ? "" : ' ' + capture.text(main.section);
    return blockName(capture, main) + section + (count > 1 ? fmt::format(" and {} more", count - 1) : "");
}

int percentOf(Bytes part, Bytes whole) {
    return static_cast<int>(scaledUp(part, 100, whole));
}

} // namespace

TileScale::TileScale(std::span<const CapturePtr> captures) : edges_{0}, positions_{0} {
    Bytes ordinary = 0;
    for (const CapturePtr& capture : captures) {
        for (const Region& region : capture->regions()) {
            edges_.push_back(region.range.end);
            ordinary += region.isUsed() ? std::min(region.range.size(), 64 * mebibyte) / captures.size() : 0;
        }
    }
    std::ranges::sort(edges_);
    edges_.erase(std::ranges::unique(edges_).begin(), edges_.end());
    const auto foldAbove =
        static_cast<double>(edges_.back() <= 4 * gibibyte ? edges_.back() : std::max(ordinary / 32, 64 * kibibyte));
    for (std::size_t i = 1; i < edges_.size(); ++i) {
        const auto size = static_cast<double>(edges_[i] - edges_[i - 1]);
        const double drawn = size <= foldAbove ? size : foldAbove * (1 + std::log2(size / foldAbove) / 8);
        positions_.push_back(positions_.back() + std::max<Bytes>(static_cast<Bytes>(drawn) / unitOfWidth, 1));
    }
}

std::uint64_t TileScale::widthOf(Range range) const {
    const auto positionOf = [this](Address edge) {
        return positions_[std::ranges::lower_bound(edges_, edge) - edges_.begin()];
    };
    return positionOf(range.end) - positionOf(range.start);
}

std::vector<MapTile> addressTiles(const Capture& capture, const TileScale& scale, const RangeSet& changed,
                                  std::size_t most) {
    std::vector<std::uint64_t> widths;
    std::ranges::transform(capture.regions(), std::back_inserter(widths),
                           [&](const Region& region) { return scale.widthOf(region.range); });
    std::vector<MapTile> tiles;
    for (const RegionSpan group : tileGroups(widths, most)) {
        const auto regions = std::span(capture.regions()).subspan(group.first, group.size());
        const Region& main = *std::ranges::max_element(
            regions, {}, [](const Region& region) { return std::pair(region.isUsed(), region.range.size()); });
        const Range range = capture.rangeOf(group);
        Totals used;
        for (std::size_t i = group.first; i < group.last; ++i) {
            if (capture.regions()[i].isUsed()) {
                used.add(capture, i);
            }
        }
        MapTile tile{.start = range.start,
                     .width = scale.widthOf(range),
                     .colour = main.state == State::Reserved ? nameOf(main.state) : nameOf(typeOf(main)),
                     .rest = nameOf(Type::Free),
                     .percent = main.isUsed() ? percentOf(used.size, range.size()) : 100,
                     .isPale = !changed.empty() && main.isUsed() && changed.within(range).empty(),
                     .name = nameAmong(capture, main, used.regions),
                     .figures = formatSize(main.isUsed() ? used.size : range.size())};
        if (const auto protection = main.protection; protection && used.regions == 1) {
            tile.figures += " · " + formatProtection(*protection);
        }
        tile.figures += main.isUsed() && used.resident ? fmt::format(" · {} in RAM", formatSize(*used.resident)) : "";
        tile.figures += tile.width < range.size() / unitOfWidth ? " · drawn smaller" : "";
        tiles.push_back(std::move(tile));
    }
    return tiles;
}

std::vector<MapTile> memoryTiles(const Capture& capture, const Heap* heap, std::size_t most) {
    const std::vector<PartRun> runs = knowsResidency(capture) ? partRunsOf(capture, heap) : std::vector<PartRun>();
    std::vector<std::uint64_t> widths;
    std::ranges::transform(runs, std::back_inserter(widths), &PartRun::size);
    std::vector<MapTile> tiles;
    for (const RegionSpan group : tileGroups(widths, most)) {
        const auto own = std::span(runs).subspan(group.first, group.size());
        PartSizes sizes;
        std::size_t regionCount = 0;
        std::optional<std::size_t> previous;
        for (const PartRun& run : own) {
            sizes[run.part] += run.inPart;
            sizes[run.rest] += run.size - run.inPart;
            const std::size_t region = capture.regionAt(run.range.start);
            regionCount += std::exchange(previous, region) == region ? 0 : 1;
        }
        if (sizes.total() == 0) {
            continue;
        }
        const Part first = sizes[Part::InUse] > 0 ? Part::InUse : sizes.largest();
        PartSizes others = sizes;
        others[first] = 0;
        const Part second = others.total() > 0 ? others.largest() : first;
        std::string figures = formatSize(sizes.total()) + " in RAM";
        for (const Part part : allOf<Part>()) {
            figures += sizes[part] > 0 ? fmt::format(" · {}: {}", titleOf(part), formatSize(sizes[part])) : "";
        }
        const Region& main = capture.regionHolding(std::ranges::max(own, {}, &PartRun::size).range.start);
        tiles.push_back({.start = own.front().range.start,
                         .width = sizes.total(),
                         .colour = nameOf(first),
                         .rest = nameOf(second),
                         .percent = percentOf(sizes[first], sizes.total()),
                         .name = nameAmong(capture, main, regionCount),
                         .figures = std::move(figures)});
    }
    return tiles;
}

std::string titleOfColour(std::string_view colour) {
    const auto part = enumNamed<Part>(colour);
    return part ? std::string(titleOf(*part)) : capitalized(colour);
}

} // namespace fragscope

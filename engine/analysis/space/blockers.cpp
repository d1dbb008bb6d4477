#include "engine/analysis/space/blockers.h"

#include "engine/analysis/space/free_space.h"
#include "engine/model/naming.h"

#include <map>

namespace fragscope {
namespace {

/// Linkers and loaders want a base that is a multiple of this, on either system.
constexpr Bytes baseAlignment = 64 * kibibyte;

/// Finds new bases for modules. Each comes from the smallest gap that fits the module, which spares the large gaps.
class BaseFinder {
public:
    BaseFinder(const Occupancy& occupancy, Range keptClear) {
        const auto& units = occupancy.units();
        for (std::size_t i = 0; i <= units.size(); ++i) {
            const Gap gap = occupancy.gapWithout({i, i});
            // The stack needs the room below it, and starts at a random place in the room above.
            const bool besideStack = gap.underStack || (i > 0 && units[i - 1].growsDown);
            if (!besideStack && !keptClear.overlaps(gap.range)) {
                offer(roomIn(gap, occupancy.capture().limits(), {baseAlignment}));
            }
        }
    }

    /// Returns a base outside `keptClear`. Only the two gaps beside the module may overlap that range.
    std::optional<Address> take(Bytes size, Range keptClear) {
        auto room = rooms_.lower_bound(size);
        while (room != rooms_.end() && room->second.overlaps(keptClear)) {
            ++room;
        }
        if (room == rooms_.end()) {
            return std::nullopt;
        }
        // The module goes at the top of the gap, since heaps grow up into the bottom.
        const Range rest{room->second.start, alignDown(room->second.end - size, baseAlignment)};
        rooms_.erase(room);
        offer(rest);
        return rest.end;
    }

private:
    void offer(Range room) {
        if (!room.empty()) {
            rooms_.emplace(room.size(), room);
        }
    }

    std::multimap<Bytes, Range> rooms_;
};

Blocker blockerAt(const Occupancy& occupancy, std::size_t unit) {
    return {occupancy.units()[unit], roomIn(occupancy.gapWithout({unit, unit + 1}), occupancy.capture().limits())};
}

void suggestBases(std::vector<Blocker>& blockers, const Occupancy& occupancy, Range keptClear) {
    BaseFinder finder(occupancy, keptClear);
    for (Blocker& blocker : blockers) {
        if (blocker.unit.module && !isPlacedAtStart(occupancy.capture(), *blocker.unit.module)) {
            blocker.suggestedBase = finder.take(blocker.unit.range.size(), blocker.opened);
        }
    }
}

} // namespace

bool isPlacedAtStart(const Capture& capture, const Module& module) {
    constexpr std::array prefixes{"ld-", "ld.", "ld64.", "libc.so", "libc-2."};
    const std::string_view name = fileName(capture.text(module.path), capture.process().os);
    return !capture.traits().loadsPeImages &&
           (name == "linker" || name == "linker64" ||
            std::ranges::any_of(prefixes, [name](const char* prefix) { return name.starts_with(prefix); }));
}

std::vector<Blocker> rankBlockers(const Capture& capture) {
    const Occupancy occupancy(capture);
    std::vector<Blocker> blockers;
    for (std::size_t i = 0; i < occupancy.units().size(); ++i) {
        const Unit& unit = occupancy.units()[i];
        if (unit.movable && occupancy.gapWithout({i, i + 1}).range != unit.range) {
            blockers.push_back(blockerAt(occupancy, i));
        }
    }
    std::ranges::stable_sort(blockers, [](const Blocker& one, const Blocker& other) {
        return std::pair(other.opened.size(), one.unit.range.size()) <
               std::pair(one.opened.size(), other.unit.range.size());
    });
    suggestBases(blockers, occupancy, {});
    return blockers;
}

// A sliding window works because a longer span never has less room. So when the start advances, the end of the shortest
// sufficient span never moves back.
std::optional<UnitSpan> cheapestClearing(const Occupancy& occupancy, Bytes size, const Constraints& constraints) {
    const auto& units = occupancy.units();
    const auto makesRoom = [&](UnitSpan span) {
        return roomIn(occupancy.gapWithout(span), occupancy.capture().limits(), constraints).size() >= size;
    };
    const auto costOf = [&](UnitSpan span) { return std::pair(span.size(), occupancy.sizeOf(span)); };
    std::optional<UnitSpan> best;
    for (UnitSpan span; span.first <= units.size(); ++span.first) {
        span.last = std::max(span.first, span.last);
        while (!makesRoom(span) && span.last < units.size() && units[span.last].movable) {
            ++span.last;
        }
        if (makesRoom(span) && (!best || costOf(span) < costOf(*best))) {
            best = span;
        }
    }
    return best;
}

std::vector<Blocker> blockersIn(const Occupancy& occupancy, UnitSpan span) {
    std::vector<Blocker> blockers;
    blockers.reserve(span.size());
    for (std::size_t i = span.first; i < span.last; ++i) {
        blockers.push_back(blockerAt(occupancy, i));
    }
    suggestBases(blockers, occupancy, occupancy.gapWithout(span).range);
    return blockers;
}

RangeSet blocksOpenedBy(const Capture& capture, const RangeSet& moved) {
    const auto& regions = capture.regions();
    std::vector<Range> gaps;
    for (const Range range : moved.ranges()) {
        RegionSpan span = capture.regionsIn(range);
        if (span.size() == 0 || (span.size() == 1 && !regions[span.first].isUsed())) {
            continue;
        }
        span.first -= span.first > 0 && regions[span.first - 1].isFree() ? 1 : 0;
        span.last += span.last < regions.size() && regions[span.last].isFree() ? 1 : 0;
        gaps.push_back(capture.rangeOf(span));
    }
    const RangeSet joined(std::move(gaps));
    std::vector<Range> blocks;
    std::ranges::transform(joined.ranges(), std::back_inserter(blocks),
                           [&](Range gap) { return roomIn(gapAt(capture, gap), capture.limits()); });
    return RangeSet(std::move(blocks));
}

} // namespace fragscope

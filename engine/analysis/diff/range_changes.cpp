#include "engine/analysis/diff/range_changes.h"

namespace fragscope {
namespace {

class Sweep {
public:
    Sweep(const Capture& before, const Capture& after) : before_(before), after_(after) {}

    RangeChanges run() && {
        const Address end = std::max(before_.limits().ceiling, after_.limits().ceiling);
        std::size_t i = 0;
        std::size_t j = 0;
        for (Address at = 0; at < end;) {
            const Region was = regionOrFree(before_, i, end);
            const Region is = regionOrFree(after_, j, end);
            const Range range{at, std::min(was.range.end, is.range.end)};
            compare(range, was, is, std::min(i, before_.regions().size() - 1),
                    std::min(j, after_.regions().size() - 1));
            at = range.end;
            i += was.range.end == at ? 1 : 0;
            j += is.range.end == at ? 1 : 0;
        }
        return std::move(result_);
    }

private:
    /// The smaller of the two address spaces counts as free above its ceiling.
    static Region regionOrFree(const Capture& capture, std::size_t index, Address end) {
        return index < capture.regions().size() ? capture.regions()[index]
                                                : Region{.range = {capture.limits().ceiling, end}};
    }

    void compare(Range range, const Region& was, const Region& is, std::size_t i, std::size_t j) {
        if (was.state == State::Unknown || is.state == State::Unknown || (was.isFree() && is.isFree())) {
            return;
        }
        const auto size = static_cast<std::int64_t>(range.size());
        if (was.isFree()) {
            result_.becameUsed += range.size();
            const auto old = onlyUsedRegionIn(before_, is.range);
            record(old && isResize(*old, j) ? RangeChange{RangeChangeKind::Resized, range, *old, j, size}
                                            : RangeChange{RangeChangeKind::Added, range, i, j, size});
        } else if (is.isFree()) {
            result_.becameFree += range.size();
            const auto rest = onlyUsedRegionIn(after_, was.range);
            record(rest && isResize(i, *rest) ? RangeChange{RangeChangeKind::Resized, range, i, *rest, -size}
                                              : RangeChange{RangeChangeKind::Removed, range, i, j, -size});
        } else if (!sameMemory(was, is)) {
            record({RangeChangeKind::Removed, range, i, j, -size});
            record({RangeChangeKind::Added, range, i, j, size});
        } else if (!sameAccess(was, is)) {
            record({RangeChangeKind::Reprotected, range, i, j, 0});
        }
    }

    bool sameMemory(const Region& was, const Region& is) const { return isSameMemory(before_, was, after_, is); }

    static bool sameAccess(const Region& one, const Region& other) {
        return one.state == other.state && (!one.protection || !other.protection || one.protection == other.protection);
    }

    static std::optional<std::size_t> onlyUsedRegionIn(const Capture& capture, Range range) {
        std::optional<std::size_t> only;
        const RegionSpan span = capture.regionsIn(range);
        for (std::size_t i = span.first; i < span.last; ++i) {
            if (capture.regions()[i].isUsed()) {
                if (only) {
                    return std::nullopt;
                }
                only = i;
            }
        }
        return only;
    }

    // Linux merges a new anonymous mapping into the one above it. That is an addition, so anonymous memory counts as
    // resized only if its start does not move.
    bool isResize(std::size_t i, std::size_t j) const {
        const Region& was = before_.regions()[i];
        const Region& is = after_.regions()[j];
        const bool named = is.owner != StringId::None || (is.role != Role::None && is.role == was.role);
        return (named || was.range.start == is.range.start) && sameMemory(was, is) && sameAccess(was, is) &&
               onlyUsedRegionIn(before_, is.range) == i && onlyUsedRegionIn(after_, was.range) == j;
    }

    static bool alike(const Capture& capture, std::size_t one, std::size_t other) {
        const Region& a = capture.regions()[one];
        const Region& b = capture.regions()[other];
        return a.allocationBase == b.allocationBase ||
               (!capture.traits().keepsAllocations && a.owner == b.owner && a.role == Role::None &&
                b.role == Role::None && sameAccess(a, b));
    }

    bool continues(const RangeChange& last, const RangeChange& next) const {
        if (last.range.end != next.range.start) {
            return false;
        }
        switch (next.kind) {
        case RangeChangeKind::Added: return alike(after_, last.after, next.after);
        case RangeChangeKind::Removed: return alike(before_, last.before, next.before);
        case RangeChangeKind::Resized: return false;
        case RangeChangeKind::Reprotected: break;
        }
        return alike(after_, last.after, next.after) &&
               sameAccess(before_.regions()[last.before], before_.regions()[next.before]) &&
               sameAccess(after_.regions()[last.after], after_.regions()[next.after]);
    }

    void record(const RangeChange& change) {
        std::optional<std::size_t>& lastOfKind = lastOfKind_[indexOf(change.kind)];
        if (lastOfKind && continues(result_.changes[*lastOfKind], change)) {
            RangeChange& last = result_.changes[*lastOfKind];
            last.range.end = change.range.end;
            last.delta += change.delta;
        } else {
            lastOfKind = result_.changes.size();
            result_.changes.push_back(change);
        }
    }

    const Capture& before_;
    const Capture& after_;
    RangeChanges result_;
    std::array<std::optional<std::size_t>, enumCount<RangeChangeKind>> lastOfKind_;
};

} // namespace

// Roles are not compared, because a stack whose thread has ended is still the same memory. So is a library that was
// captured while loading and mistaken for a mapped file.
bool isSameMemory(const Capture& before, const Region& was, const Capture& after, const Region& is) {
    const OsTraits& traits = after.traits();
    const bool sameView = was.kind != Kind::Mapped || is.kind != Kind::Mapped || !traits.givesFileOffsets ||
                          was.fileOffset - was.range.start == is.fileOffset - is.range.start;
    // On a system whose allocations never split or merge, a different base means a different allocation.
    const bool sameAllocation = !traits.keepsAllocations || was.allocationBase == is.allocationBase;
    return was.shared == is.shared && sameView && sameAllocation && before.text(was.owner) == after.text(is.owner) &&
           (was.kind == is.kind || was.owner != StringId::None);
}

RangeChanges rangeChanges(const Capture& before, const Capture& after) {
    return Sweep(before, after).run();
}

} // namespace fragscope

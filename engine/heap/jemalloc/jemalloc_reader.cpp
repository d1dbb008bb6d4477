#include "engine/heap/jemalloc/jemalloc_reader.h"

#include "engine/heap/jemalloc/extents.h"
#include "engine/heap/kind_namer.h"

#include <bit>
#include <map>

namespace fragscope::jemalloc {
namespace {

/// Finding the version, or the map in a module that shows no sign of jemalloc, is not worth reading more than this.
constexpr Bytes mostSearched = 64 * mebibyte;

enum class ExtentState : std::uint8_t { Active, Dirty };

/// Where a version packs the fields of Extent::flags, and the size classes of a build.
struct Layout {
    int stateShift = 0;
    int classShift = 0;
    /// The smallest step between classes. Redis builds its own copy with 8.
    Bytes quantum = 16;

    static std::size_t arenaOf(const Extent& extent) { return extent.flags % 4096; }
    static bool isSlab(const Extent& extent) { return (extent.flags >> 12 & 1) != 0; }
    bool is(ExtentState state, const Extent& extent) const {
        return extent.flags % (1U << classShift) >> stateShift == indexOf(state);
    }
    std::size_t classOf(const Extent& extent) const { return extent.flags >> classShift & 0xff; }
    std::size_t freeBlocksIn(const Extent& extent) const { return extent.flags >> (classShift + 8) & 0x3ff; }

    /// After the first four steps there are four classes to each doubling.
    Bytes sizeOfClass(std::size_t index) const {
        if (quantum > 8 && index-- == 0) {
            return 8;
        }
        return index < 4 ? (index + 1) * quantum
                         : (5 + index % 4) * quantum << std::min<std::size_t>(index / 4 - 1, 48);
    }

    bool explains(const Extent& extent) const {
        const std::size_t index = classOf(extent);
        const Bytes size = sizeOfClass(index);
        const Bytes room = extent.range.size();
        if (index != extent.classInMap) {
            return false;
        }
        return isSlab(extent) ? room % size == 0 && room / size <= 64 * extent.freeBits.size() &&
                                    freeBlocksIn(extent) <= room / size
                              : index > 0 && room > sizeOfClass(index - 1) && room <= size + heapPageSize;
    }
};

/// Those of 5.3, of 5.1 and 5.2, and of 5.0.
constexpr std::array<Layout, 6> layouts{
    {{17, 20, 16}, {17, 20, 8}, {16, 18, 16}, {16, 18, 8}, {15, 17, 16}, {15, 17, 8}}};

/// The right layout fails only on the extents that change while they are read. A wrong one fails on a third or more.
const Layout* layoutOf(std::span<const Extent> extents) {
    const Layout* best = nullptr;
    std::size_t most = 0;
    for (const Layout& layout : layouts) {
        std::size_t active = 0;
        std::size_t explained = 0;
        for (const Extent& extent : extents) {
            const bool isActive = layout.is(ExtentState::Active, extent);
            active += isActive ? 1 : 0;
            explained += isActive && layout.explains(extent) ? 1 : 0;
        }
        if (explained > most && explained >= active - active / 20) {
            best = &layout;
            most = explained;
        }
    }
    return best;
}

/// From text such as "5.3.0-0-g54eaed1d".
std::string versionOf(const HeapTarget& target, const Module& module) {
    for (const Region& region : overlapping<Region>(target.capture.regions(), module.range, &Region::range)) {
        const bool mayHoldIt = !region.protection.value_or(Protection()).execute && region.range.size() <= mostSearched;
        const std::string bytes = mayHoldIt ? target.moduleFiles.readWhilePresent(region.range) : "";
        for (std::size_t at = bytes.find("-0-g", 5); at != std::string::npos; at = bytes.find("-0-g", at + 1)) {
            if (std::string text = bytes.substr(at - 5, 5);
                text[1] == '.' && text.find_first_not_of("0123456789.") == std::string::npos) {
                return text;
            }
        }
    }
    return {};
}

class ExtentWalk {
public:
    ExtentWalk(const Layout& layout, AllocatorReading& reading)
        : layout_(layout), reading_(reading), writer_(reading), kinds_(reading.heap.kinds) {}

    /// Purged and retained extents are only addresses, and are not held.
    void add(std::vector<Extent> extents) {
        std::erase_if(extents, [&](const Extent& extent) {
            return !layout_.is(ExtentState::Active, extent) && !layout_.is(ExtentState::Dirty, extent);
        });
        const auto isApart = [](const Extent& low, const Extent& high) {
            return low.range.end != high.range.start || Layout::arenaOf(low) != Layout::arenaOf(high);
        };
        for (auto first = extents.begin(); first != extents.end();) {
            const auto gap = std::adjacent_find(first, extents.end(), isApart);
            const auto last = gap == extents.end() ? gap : gap + 1;
            addSpan({first, last});
            first = last;
        }
        reading_.returns = [dirty = RangeSet(std::move(dirty_))](Range hole, const HeapSpan&) {
            const auto within = dirty.within(hole);
            return within.empty() ? Range() : *std::ranges::max_element(within, {}, &Range::size);
        };
    }

private:
    void addSpan(std::span<const Extent> extents) {
        const Range range{extents.front().range.start, extents.back().range.end};
        const auto [arena, isNew] = arenas_.try_emplace(Layout::arenaOf(extents.front()), arenas_.size());
        if (isNew) {
            reading_.heap.arenas.push_back({0, ArenaRole::Heap, range.start});
        }
        if (!writer_.open(range, arena->second)) {
            reading_.heap.wasBusy = true;
            return;
        }
        for (const Extent& extent : extents) {
            if (layout_.is(ExtentState::Dirty, extent)) {
                dirty_.push_back(extent.range);
            } else if (!layout_.explains(extent)) {
                writer_.add(extent.range, BlockState::Unread);
                reading_.heap.wasBusy = true;
            } else if (Layout::isSlab(extent)) {
                addSlab(extent);
            } else {
                // From 5.3.1 on, a large block may be smaller than its class.
                const Address start = extent.range.start + extent.firstOffset;
                const Bytes size = std::min(layout_.sizeOfClass(layout_.classOf(extent)),
                                            alignDown(extent.range.end - start, heapPageSize));
                writer_.add({start, start + size}, BlockState::Live, kinds_.ofSize(size));
            }
        }
        writer_.close();
    }

    void addSlab(const Extent& slab) {
        const Bytes size = layout_.sizeOfClass(layout_.classOf(slab));
        const std::size_t count = slab.range.size() / size;
        const auto isFree = [&](std::size_t i) { return (slab.freeBits[i / 64] >> i % 64 & 1) != 0; };
        std::size_t marked = 0;
        for (std::size_t i = 0; i < count; i += 64) {
            marked += static_cast<std::size_t>(std::popcount(slab.freeBits[i / 64] << remainderOf(i + 64, count)));
        }
        const std::size_t free = layout_.freeBlocksIn(slab);
        if (marked != free) {
            writer_.add({slab.range.start, slab.range.end - free * size}, BlockState::Undivided);
            return;
        }
        const KindId kind = kinds_.ofSize(size);
        for (std::size_t i = 0; i < count; ++i) {
            if (const Address start = slab.range.start + i * size; !isFree(i)) {
                writer_.add({start, start + size}, BlockState::Live, kind);
            }
        }
    }

    const Layout& layout_;
    AllocatorReading& reading_;
    SpanWriter writer_;
    KindList kinds_;
    /// From jemalloc's number for an arena to ours.
    std::map<std::size_t, std::size_t> arenas_;
    std::vector<Range> dirty_;
};

AllocatorReading readingOf(const HeapTarget& target, const Module& module, ExtentMap map) {
    const std::string version = versionOf(target, module);
    const Layout* const layout = layoutOf(map.extents);
    if (!map.isWhole || layout == nullptr) {
        return recognisedOnly(AllocatorName::Jemalloc, version, map.isWhole ? layoutIsUnknown : stateIsMissing);
    }
    AllocatorReading reading{{.allocators = {{AllocatorName::Jemalloc, version, HeapDepth::Totals}}}};
    reading.blocks.reserve(target.readable.size() / 16);
    ExtentWalk(*layout, reading).add(std::move(map.extents));
    reading.heap.wasBusy = reading.heap.wasBusy && target.capture.pages() != nullptr;
    return reading;
}

} // namespace

AllocatorReading read(const HeapTarget& target, const Module& module) {
    return readingOf(target, module, readExtents(target, module));
}

std::optional<AllocatorReading> readIfLinkedIn(const HeapTarget& target) {
    for (const Module& module : target.capture.modules()) {
        const RangeSet data(target.dataOf(module));
        if (data.size() < smallestRoot || target.readable.sizeWithin(data.hull()) > mostSearched) {
            continue;
        }
        if (ExtentMap map = readExtents(target, module); layoutOf(map.extents) != nullptr) {
            return readingOf(target, module, std::move(map));
        }
    }
    return std::nullopt;
}

} // namespace fragscope::jemalloc

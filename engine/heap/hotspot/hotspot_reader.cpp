#include "engine/heap/hotspot/hotspot_reader.h"

#include "engine/heap/hotspot/java_heap.h"
#include "engine/heap/memory_window.h"

namespace fragscope::hotspot {
namespace {

constexpr std::uint64_t mostCodeHeaps = 8;

/// Committed memory, and the parts of it that are in use.
struct Space {
    Range range;
    std::size_t arena = 0;
    std::vector<Range> used;
    /// From here on it could not be read.
    Address endOfRead = range.end;
};

// Each block of code starts with its length in segments. Past the last, the memory is still zero.
Space readCodeHeap(const HeapTarget& target, Vm& vm, Address codeHeap, std::size_t arena) {
    const Address memory = codeHeap + vm.placeOf({"CodeHeap::_memory"});
    Space space{{vm.get(memory, {"VirtualSpace::_low"}), vm.get(memory, {"VirtualSpace::_high"})}, arena};
    const std::uint64_t shift = vm.numberAt(codeHeap + vm.placeOf({"CodeHeap::_log2_segment_size"}), 4);
    const Bytes isUsed = vm.placeOf({"HeapBlock::Header::_used"});
    vm.require(target.owns(space.range) && shift >= 4 && shift <= 12 && isUsed < 16, layoutIsUnknown);
    MemoryWindow window(target.memory);
    Address block = space.range.start;
    while (vm.trouble().empty() && window.show({block, block + 16}, space.range.end)) {
        const Range range{block, block + (Bytes{wordIn<std::uint32_t>(window.bytesAt(block))} << shift)};
        if (range.empty() || range.end > space.range.end) {
            break;
        }
        if (*window.bytesAt(block + isUsed) != 0) {
            space.used.push_back(range);
        }
        block = range.end;
    }
    space.endOfRead = target.isMissing(block) ? block : space.range.end;
    return space;
}

std::vector<Address> codeHeapsOf(Vm& vm) {
    if (vm.has("CodeCache::_heap")) {
        return {vm.get(0, {"CodeCache::_heap"})};
    }
    const Address list = vm.get(0, {"CodeCache::_heaps"});
    const std::uint64_t count =
        vm.numberAt(list + vm.placeOf({"GrowableArrayBase::_len", "GenericGrowableArray::_len"}), 4);
    vm.require(count <= mostCodeHeaps, layoutIsUnknown);
    std::vector<Address> heaps;
    for (std::uint64_t i = 0; i < count && vm.trouble().empty(); ++i) {
        heaps.push_back(vm.numberAt(vm.get(list, {"GrowableArray<int>::_data"}) + 8 * i));
    }
    return heaps;
}

/// HotSpot commits its heap by making it writable, and maps archived objects into it from a file.
std::vector<Space> committedSpacesOf(const HeapTarget& target, const JavaHeap& heap) {
    std::vector<Range> ranges;
    for (const Region& region : overlapping<Region>(target.capture.regions(), heap.reserved, &Region::range)) {
        ranges.push_back(isPrivateData(region) || region.ownerIsFile ? region.range.intersection(heap.reserved)
                                                                     : Range());
    }
    const RangeSet committed(std::move(ranges));
    std::vector<Space> spaces;
    for (const Range range : committed.ranges()) {
        const auto used = heap.used.within(range);
        spaces.push_back({range, 0, {used.begin(), used.end()}});
    }
    return spaces;
}

void write(std::vector<Space> spaces, AllocatorReading& reading) {
    std::ranges::sort(spaces, {}, &Space::range);
    SpanWriter writer(reading);
    for (const Space& space : spaces) {
        if (writer.open(space.range, space.arena)) {
            for (const Range used : space.used) {
                writer.add(used, BlockState::Undivided);
            }
            writer.add({space.endOfRead, space.range.end}, BlockState::Unread);
            writer.close();
        }
    }
}

} // namespace

AllocatorReading read(const HeapTarget& target, const Module& module) {
    Vm vm(target, module);
    AllocatorReading reading{{.allocators = {{AllocatorName::HotSpot, vm.version(), HeapDepth::Totals}}}};
    std::vector<Arena>& arenas = reading.heap.arenas;

    const JavaHeap heap = readJavaHeap(target, vm);
    std::vector<Space> spaces = committedSpacesOf(target, heap);
    arenas.push_back({0, ArenaRole::JavaHeap, heap.reserved.start, heap.totals.value_or(HeapSums())});
    for (const Address codeHeap : codeHeapsOf(vm)) {
        spaces.push_back(readCodeHeap(target, vm, codeHeap, arenas.size()));
    }
    arenas.push_back({0, ArenaRole::CodeCache, spaces.empty() ? 0 : spaces.back().range.start});

    auto counters = vm.counters();
    if (const Bytes held = counters["sun.gc.metaspace.capacity"]; held > 0 && held < target.capture.limits().ceiling) {
        arenas.push_back({0, ArenaRole::Metaspace, 0, unplacedSums(held, counters["sun.gc.metaspace.used"])});
    } else {
        reading.heap.allocators.front().reason =
            "The size of the metaspace is not known: no collection has run yet, or -XX:-UsePerfData is set.";
    }
    if (!vm.trouble().empty()) {
        return recognisedOnly(AllocatorName::HotSpot, vm.version(), vm.trouble());
    }
    write(std::move(spaces), reading);
    return reading;
}

} // namespace fragscope::hotspot

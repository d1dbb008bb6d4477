#include "engine/heap/hotspot/java_heap.h"

#include "engine/base/text.h"
#include "engine/heap/allocator_reading.h"

namespace fragscope::hotspot {
namespace {

constexpr std::uint64_t mostRegions = 1 << 20;

/// Calls `usedIn` with each region of a table of pointers. One that was never committed is null.
template <typename Reader>
std::vector<Range> usedInRegions(Vm& vm, Address table, std::uint64_t count, const Reader& usedIn) {
    vm.require(count <= mostRegions, layoutIsUnknown);
    std::vector<Range> used;
    for (std::uint64_t i = 0; i < count && vm.trouble().empty(); ++i) {
        if (const Address region = vm.numberAt(table + 8 * i)) {
            used.push_back(usedIn(region));
        }
    }
    return used;
}

std::vector<Range> usedByG1(Vm& vm, Address heap) {
    const Address table = heap + vm.placeOf({"G1CollectedHeap::_hrm"}) +
                          vm.placeOf({"G1HeapRegionManager::_regions", "HeapRegionManager::_regions"});
    const Bytes bottom = vm.placeOf({"G1HeapRegion::_bottom", "HeapRegion::_bottom", "Space::_bottom"});
    const Bytes top = vm.placeOf({"G1HeapRegion::_top", "HeapRegion::_top", "G1ContiguousSpace::_top",
                                  "G1OffsetTableContigSpace::_top", "ContiguousSpace::_top"});
    return usedInRegions(
        vm, vm.get(table, {"G1HeapRegionTable::_base"}), vm.get(table, {"G1HeapRegionTable::_length"}),
        [&](Address region) { return Range{vm.numberAt(region + bottom), vm.numberAt(region + top)}; });
}

std::vector<Range> usedByShenandoah(Vm& vm, Address heap) {
    return usedInRegions(vm, vm.get(heap, {"ShenandoahHeap::_regions"}), vm.get(heap, {"ShenandoahHeap::_num_regions"}),
                         [&](Address region) {
                             return Range{vm.get(region, {"ShenandoahHeapRegion::_bottom"}),
                                          vm.get(region, {"ShenandoahHeapRegion::_top"})};
                         });
}

std::vector<Range> usedByParallel(Vm& vm) {
    const auto usedIn = [&](Address generation, std::string_view field) {
        const Address space = vm.get(generation, {field});
        return Range{vm.get(space, {"MutableSpace::_bottom", "ImmutableSpace::_bottom"}),
                     vm.get(space, {"MutableSpace::_top"})};
    };
    const Address young = vm.get(0, {"ParallelScavengeHeap::_young_gen"});
    return {usedIn(young, "PSYoungGen::_eden_space"), usedIn(young, "PSYoungGen::_from_space"),
            usedIn(vm.get(0, {"ParallelScavengeHeap::_old_gen"}), "PSOldGen::_object_space")};
}

Range usedInSpace(Vm& vm, Address owner, FieldNames names) {
    const Address space = vm.get(owner, names);
    return {vm.get(space, {"ContiguousSpace::_bottom", "Space::_bottom"}), vm.get(space, {"ContiguousSpace::_top"})};
}

std::vector<Range> usedBySerial(Vm& vm, Address heap) {
    const Address young =
        vm.get(heap, {"SerialHeap::_young_gen", "GenCollectedHeap::_young_gen", "GenCollectedHeap::_gens"});
    const Address old = vm.has("GenCollectedHeap::_gens")
                            ? vm.get(heap + 8, {"GenCollectedHeap::_gens"})
                            : vm.get(heap, {"SerialHeap::_old_gen", "GenCollectedHeap::_old_gen"});
    return {usedInSpace(vm, young, {"DefNewGeneration::_eden_space"}),
            usedInSpace(vm, young, {"DefNewGeneration::_from_space"}),
            usedInSpace(vm, old, {"TenuredGeneration::_the_space", "OneContigSpaceCardGeneration::_the_space"})};
}

std::vector<Range> usedBy(Vm& vm, Address heap) {
    if (vm.flag("UseG1GC") == true) {
        return usedByG1(vm, heap);
    }
    if (vm.flag("UseShenandoahGC") == true) {
        return usedByShenandoah(vm, heap);
    }
    if (vm.flag("UseParallelGC") == true) {
        return usedByParallel(vm);
    }
    if (vm.flag("UseEpsilonGC") == true) {
        return {usedInSpace(vm, heap, {"EpsilonHeap::_space"})};
    }
    vm.require(vm.flag("UseConcMarkSweepGC") != true, "The heap of the CMS collector is not read.");
    // Java 8 sets no flag when it falls back to the serial collector.
    vm.require(vm.flag("UseSerialGC") == true || vm.has("GenCollectedHeap::_gens"),
               "Its garbage collector is not known.");
    return usedBySerial(vm, heap);
}

HeapSums totalsOfZgc(const HeapTarget& target, Vm& vm, Address heap) {
    // Java 21 to 23 have the older ZGC beside the newer one, under the letter X.
    const std::string letter = vm.flag("ZGenerational") == false ? "X" : "Z";
    const Address allocator =
        heap + vm.placeOf({letter + "CollectedHeap::_heap"}) + vm.placeOf({letter + "Heap::_page_allocator"});
    const bool hasPartitions = vm.has("ZPageAllocator::_partitions");
    const Address owner =
        hasPartitions ? vm.get(allocator + vm.placeOf({"ZPageAllocator::_partitions"}), {"ZPerNUMAZPartition::_addr"})
                      : allocator;
    const Bytes held = vm.get(owner, {"ZPartition::_capacity", letter + "PageAllocator::_capacity"});
    const Bytes used = vm.get(owner, {"ZPartition::_used", letter + "PageAllocator::_used"});
    Bytes mapped = 0;
    for (const Region& region : target.capture.regions()) {
        mapped += containsIgnoringCase(target.capture.text(region.owner), "java_heap") ? region.range.size() : 0;
    }
    vm.require(used <= held && held <= vm.get(allocator, {letter + "PageAllocator::_max_capacity"}) &&
                   held < target.capture.limits().ceiling,
               layoutIsUnknown);
    vm.require(!hasPartitions || mapped <= held + held / 50,
               "ZGC's heap is not read where it is spread over NUMA nodes.");
    return unplacedSums(held, used);
}

} // namespace

JavaHeap readJavaHeap(const HeapTarget& target, Vm& vm) {
    const Address heap = vm.get(0, {"Universe::_collectedHeap"});
    vm.require(heap != 0, "The JVM has not made its heap yet.");
    if (vm.flag("UseZGC") == true) {
        return {.totals = totalsOfZgc(target, vm, heap)};
    }
    const Address region = heap + vm.placeOf({"CollectedHeap::_reserved"});
    const Address start = vm.get(region, {"MemRegion::_start"});
    const Range reserved{start, start + 8 * vm.get(region, {"MemRegion::_word_size"})};
    std::vector<Range> used = usedBy(vm, heap);
    const auto isInside = [&](Range range) { return range.start <= range.end && reserved.contains(range); };
    vm.require(!reserved.empty() && target.capture.regionHolding(start).isUsed() && std::ranges::all_of(used, isInside),
               layoutIsUnknown);
    return {reserved, RangeSet(std::move(used))};
}

} // namespace fragscope::hotspot

#include "engine/analysis/findings/checks.h"
#include "engine/analysis/findings/region_group.h"
#include "engine/analysis/space/allowances.h"
#include "engine/base/units.h"
#include "engine/model/heap.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr std::size_t fewestCostlyArenas = 4;
constexpr Bytes leastCostlyArenaMemory = 128 * mebibyte;
constexpr Bytes leastIdleArenaMemory = 32 * mebibyte;
constexpr Bytes leastHugePageWaste = 64 * mebibyte;

/// Fewer arenas help only if much is free in several of them at once. What is in use would need its memory anyway, and
/// what is free in the emptiest arena would be free in a single one too.
std::optional<std::string> describeIdleArenas(const Heap& heap, Bytes resident) {
    std::size_t count = 0;
    Bytes free = 0;
    Bytes mostInOne = 0;
    Bytes live = 0;
    for (const Arena& arena : heap.arenas) {
        if (heap.allocators[arena.allocator].name != AllocatorName::Glibc) {
            continue;
        }
        const Bytes own = arena.sums.freeInRam().value_or(0);
        live += arena.sums.live;
        count += own >= mebibyte ? 1 : 0;
        free += own;
        mostInOne = std::max(mostInOne, own);
    }
    if (count < fewestCostlyArenas ||
        free - mostInOne < heap.spread + std::max({leastIdleArenaMemory, live / 4, resident / 10})) {
        return std::nullopt;
    }
    return fmt::format("{} of glibc's malloc keep {} of free memory in RAM, beside {} that is in use. What one arena "
                       "has free, the threads of the others cannot use.",
                       formatCount(count, "arena"), formatSize(free), formatSize(live));
}

/// If blank pages were not sampled, this looks for huge pages in a stack, or in most of a range that asked for them. It
/// skips read-only memory, which was filled on purpose, as when a program copies its code onto huge pages.
bool looksBloated(const Capture& capture, std::size_t index) {
    const Region& region = capture.regions()[index];
    const Bytes huge = capture.counter(index, Counter::Huge).value_or(0);
    if (const auto blank = capture.counter(index, Counter::HugeBlank)) {
        return huge > 0 && *blank >= huge / 2;
    }
    return huge > 0 && region.protection.value_or(Protection{.write = true}).write &&
           (region.role == Role::Stack || (region.wantsHugePages && huge >= region.range.size() / 10 * 9));
}

} // namespace

// Every threaded program has arenas, so they are a finding only where they cost something.
std::optional<Finding> checkArenas(const Subject& subject) {
    RegionGroup arenas = groupWhere(subject.capture, [&](std::size_t, const Region& region) {
        return subject.capture.meaningOf(region.label).kind == LabelKind::Arena;
    });
    if (arenas.count < fewestCostlyArenas) {
        return std::nullopt;
    }
    const Bytes left = std::min(roomUnderAddressLimit(subject.capture).value_or(unlimited),
                                subject.figures.usable().value_or(unlimited));
    const std::string shapes =
        fmt::format("{} have the shape of glibc's per-thread malloc arenas.", formatCount(arenas.count, "block"));
    constexpr const char* compare = "Run with MALLOC_ARENA_MAX=2 and compare.";
    if (arenas.totals.size >= left) {
        return Finding{FindingId::MallocArenas, "malloc arenas",
                       fmt::format("{} They take {} of address space, while only {} is left, and what one arena frees "
                                   "the others cannot use.",
                                   shapes, formatSize(arenas.totals.size), formatSize(left)),
                       compare, std::move(arenas.ranges)};
    }
    if (subject.heap != nullptr && subject.heap->basis == HeapBasis::Read) {
        const auto cost = describeIdleArenas(*subject.heap, subject.figures.resident.value_or(0));
        return cost ? std::optional(
                          Finding{FindingId::MallocArenas, "malloc arenas", *cost, compare, std::move(arenas.ranges)})
                    : std::nullopt;
    }
    const Bytes resident = arenas.totals.resident.value_or(0);
    if (resident < leastCostlyArenaMemory || resident < subject.figures.resident.value_or(0) / 2) {
        return std::nullopt;
    }
    return Finding{
        FindingId::MallocArenas, "malloc arenas",
        fmt::format("{} They take {} of address space and {} of the {} resident. Their contents were not read, so "
                    "that memory may be in use, or free and kept apart by the arenas.",
                    shapes, formatSize(arenas.totals.size), formatSize(resident),
                    formatSize(subject.figures.resident.value_or(0))),
        R"("fragscope-cli heap" on the process or its core tells which. If it is free, run with MALLOC_ARENA_MAX=2 and compare.)",
        std::move(arenas.ranges)};
}

std::optional<Finding> checkHugePages(const Subject& subject) {
    const Capture& capture = subject.capture;
    if (!capture.traits().hasTransparentHugePages || !capture.hasCounters()) {
        return std::nullopt;
    }
    Bytes huge = 0;
    Bytes advised = 0;
    std::optional<Bytes> blank = 0;
    RegionGroup bloated = groupWhere(capture, [&](std::size_t i, const Region& region) {
        if (!looksBloated(capture, i)) {
            return false;
        }
        const Bytes size = capture.counter(i, Counter::Huge).value_or(0);
        huge += size;
        advised += region.wantsHugePages ? size : 0;
        accumulate(blank, capture.counter(i, Counter::HugeBlank));
        return true;
    });
    if (blank.value_or(huge) < leastHugePageWaste) {
        return std::nullopt;
    }
    const Range hull = bloated.ranges.hull();
    const bool wasAsked = advised >= huge / 2;
    const auto mode = capture.limits().hugePages;
    const std::string setting =
        mode ? fmt::format(R"(, and /sys/kernel/mm/transparent_hugepage/enabled is "{}")", nameOf(*mode)) : "";
    return Finding{
        FindingId::HugePageBloat, "Huge pages inflate the working set",
        fmt::format("{} in {}-{} is resident as transparent huge pages, where one written byte brings in a whole huge "
                    "page; {}. This is not fragmentation: the program {} MADV_HUGEPAGE there{}.",
                    formatSize(huge), formatAddress(hull.start), formatAddress(hull.end),
                    blank ? fmt::format("by sampling, {} of it holds only zeros",
                                        formatShare(static_cast<double>(*blank) / static_cast<double>(huge)))
                          : "the capture cannot tell how much of it is in use",
                    wasAsked ? "advised" : "did not advise", setting),
        wasAsked
            ? "Drop the MADV_HUGEPAGE advice, or the allocator's or runtime's option that gives it, for memory that "
              "is used sparsely."
            : "Set transparent_hugepage to \"madvise\", or opt out with MADV_NOHUGEPAGE or prctl(PR_SET_THP_DISABLE).",
        std::move(bloated.ranges)};
}

} // namespace fragscope

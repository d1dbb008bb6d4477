#include "engine/analysis/findings/checks.h"
#include "engine/analysis/findings/hole_advice.h"
#include "engine/analysis/usage/allocator_words.h"
#include "engine/analysis/usage/heap_blocks.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// Holes are a finding from this size on, if they are also a third of the heap and a tenth of the process in RAM.
constexpr Bytes leastCostlyHoles = 16 * mebibyte;
/// Many healthy programs lose a few blocks at startup. A leak is a finding from this size on, if it is also a
/// twentieth of what is in use, and whatever its share from the second size on.
constexpr Bytes leastCostlyLeak = 256 * kibibyte;
constexpr Bytes alwaysCostlyLeak = 32 * mebibyte;
constexpr std::size_t mostRangesInAFinding = 1000;

/// Names the kind that accounts for most of `total`, and otherwise is empty.
std::string mostOf(std::span<const BlockKind> kinds, BlockSums BlockKind::* part, Bytes BlockSums::* figure,
                   Bytes total, std::string_view verb) {
    const auto most = std::ranges::max_element(kinds, {}, [&](const BlockKind& kind) { return kind.*part.*figure; });
    if (most == kinds.end() || 2 * ((*most).*part.*figure) <= total) {
        return {};
    }
    const BlockSums& sums = (*most).*part;
    return fmt::format(R"( {} {} {} of the kind "{}".)", formatSize(sums.*figure), verb,
                       formatCount(sums.count, "block"), nameOf(*most));
}

std::string describePinningTypes(std::vector<BlockKind> kinds, Bytes pinned) {
    std::ranges::stable_sort(kinds, std::greater(), [](const BlockKind& kind) { return kind.all.pinned; });
    std::vector<std::string> texts;
    for (const BlockKind& kind : std::span(kinds).first(std::min<std::size_t>(kinds.size(), 3))) {
        if (kind.all.pinned >= pinned / 10) {
            const bool isType = kind.basis == KindBasis::Type;
            texts.push_back(fmt::format(R"({} of the {} "{}" ({}))",
                                        formatCount(kind.all.count, isType ? "object" : "block"),
                                        isType ? "type" : "kind", nameOf(kind), formatSize(kind.all.pinned)));
        }
    }
    return "Python gives an arena of pools back only when all of its objects are gone." +
           (texts.empty() ? "" : fmt::format(" They are pinned by {}.", listInWords(texts)));
}

/// Joins neighbours, the closest first, until the ranges are few enough to list.
RangeSet coarsened(std::vector<Range> ranges) {
    for (Bytes gap = heapPageSize; ranges.size() > mostRangesInAFinding; gap *= 4) {
        std::vector<Range> joined;
        for (const Range range : ranges) {
            if (joined.empty() || range.start - joined.back().end > gap) {
                joined.push_back(range);
            }
            joined.back().end = range.end;
        }
        ranges = std::move(joined);
    }
    return RangeSet(std::move(ranges));
}

RangeSet spansOfArenas(const Heap& heap, std::size_t allocator, Bytes leastFree) {
    std::vector<Range> ranges;
    for (const HeapSpan& span : heap.spans) {
        if (const Arena& arena = heap.arenas[span.arena];
            arena.allocator == allocator && arena.sums.freeInRam() >= leastFree) {
            ranges.push_back(span.range);
        }
    }
    return coarsened(std::move(ranges));
}

void addPinning(const Subject& subject, std::size_t allocator, Bytes pinned, bool advises, Finding& finding) {
    const AllocatorName name = subject.heap->allocators[allocator].name;
    std::vector<BlockKind> kinds;
    Bytes byBlocks = 0;
    for (const BlockKind& kind : subject.heap->kinds) {
        if (kind.allocator == allocator) {
            byBlocks += kinds.emplace_back(kind).all.pinned;
        }
    }
    const bool isByBlocks = byBlocks >= pinned / 2;
    const std::string most = mostOf(kinds, &BlockKind::all, &BlockSums::pinned, pinned, "is pinned by");
    if (name == AllocatorName::Pymalloc) {
        finding.text += ' ' + describePinningTypes(std::move(kinds), pinned);
    } else if (name == AllocatorName::Glibc) {
        finding.text += fmt::format(" {} would stay, {}.{}", formatSize(pinned),
                                    isByBlocks ? "as it shares pages with blocks in use"
                                               : "at the top of thread arenas and in thread caches",
                                    most);
    } else {
        finding.text +=
            name == AllocatorName::Jemalloc
                ? fmt::format(" {} would stay, as it shares slabs with blocks in use.{}", formatSize(pinned), most)
                : most;
    }
    if (advises) {
        finding.advice += (finding.advice.empty() ? "" : " ") + howToUnpin(subject.capture, name, isByBlocks);
    }
}

std::optional<Finding> checkHolesOf(const Subject& subject, std::size_t allocator) {
    const Heap& heap = *subject.heap;
    const AllocatorName name = heap.allocators[allocator].name;
    const HeapSums sums = heap.sumsOf(allocator);
    const Bytes returnable = sums.returnable.value_or(0);
    // In a trace, what seems pinned may be only headers and rounding.
    const Bytes pinned = heap.basis == HeapBasis::Read ? sums.pinned.value_or(0) : 0;
    const Bytes holes = returnable + pinned;
    // Blocks that were never written take no RAM.
    const Bytes inRam = sums.resident.value_or(sums.live + holes);
    // A garbage collector needs free room to work in.
    if (name == AllocatorName::HotSpot ||
        holes < heap.spread + std::max({leastCostlyHoles, inRam / 3, subject.figures.resident.value_or(0) / 10})) {
        return std::nullopt;
    }
    const AllocatorWords& words = wordsFor(name);
    Finding finding{FindingId::HeapHoles, fmt::format("Free memory inside {}", words.name),
                    fmt::format("{}{} is free inside {} and still in RAM, beside {} that is in use.",
                                heap.isEstimate ? "About " : "", formatSize(holes), words.name, formatSize(sums.live)),
                    returnable >= holes / 10 ? howToRelease(subject.capture, name) : "",
                    spansOfArenas(heap, allocator, holes / (4 * heap.arenas.size()))};
    if (!words.release.empty()) {
        finding.text +=
            fmt::format(" {} would give back {}.", words.release, returnable == 0 ? "nothing" : formatSize(returnable));
    }
    if (pinned >= mebibyte) {
        addPinning(subject, allocator, pinned, pinned >= holes / 10, finding);
    }
    return finding;
}

} // namespace

std::optional<Finding> checkHeapHoles(const Subject& subject) {
    std::optional<Finding> all;
    for (std::size_t i = 0; i < subject.heap->allocators.size(); ++i) {
        std::optional<Finding> finding = checkHolesOf(subject, i);
        if (finding && all) {
            std::vector<Range> ranges(all->ranges.ranges().begin(), all->ranges.ranges().end());
            std::ranges::copy(finding->ranges.ranges(), std::back_inserter(ranges));
            all = {FindingId::HeapHoles, "Free memory inside the heaps", all->text + ' ' + finding->text,
                   all->advice + ' ' + finding->advice, RangeSet(std::move(ranges))};
        } else if (finding) {
            all = std::move(finding);
        }
    }
    return all;
}

std::optional<Finding> checkHeapLeak(const Subject& subject) {
    const Heap& heap = *subject.heap;
    const BlockSums leaked = heap.leaked();
    // Only glibc's heap is searched, and it comes first.
    const Bytes live = heap.sumsOf(0).live;
    if (!heap.leaksAreSure() || leaked.live < std::clamp(live / 20, leastCostlyLeak, alwaysCostlyLeak)) {
        return std::nullopt;
    }
    return Finding{
        FindingId::HeapLeak, "Leaked heap blocks",
        describeLeaks(heap) + mostOf(heap.kinds, &BlockKind::leaked, &BlockSums::live, leaked.live, "is in"),
        R"(Free these blocks where their last pointer is dropped. "fragscope-cli trace --heap" shows the call sites that allocate them.)",
        coarsened(blocksWhere(heap, [](const Block& block) { return block.state == BlockState::Leaked; }))};
}

} // namespace fragscope

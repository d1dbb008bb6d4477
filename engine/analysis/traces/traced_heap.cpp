#include "engine/analysis/traces/traced_heap.h"

#include "engine/heap/kind_namer.h"
#include "engine/heap/tally.h"

namespace fragscope {
namespace {

AllocatorName allocatorOf(std::span<const HeapSetting> settings, const Capture& capture) {
    if (capture.traits().hasSystemHeaps) {
        return AllocatorName::NtHeap;
    }
    const bool isGlibc = std::ranges::any_of(settings, [](const HeapSetting& setting) {
        return setting.mode == HeapMode::Glibc || setting.mode == HeapMode::GlibcFixed;
    });
    return isGlibc ? AllocatorName::Glibc : AllocatorName::Unknown;
}

/// As malloc_trim(0), with room for the headers, which a trace does not see. A thread arena's top is not returned.
ReturnRule likeGlibcsTrim(const Capture& capture) {
    return [&capture](Range hole, const HeapSpan& span) -> Range {
        constexpr Bytes headers = 64;
        const Bytes page = capture.limits().pageSize;
        const Region& region = capture.regionHolding(hole.start);
        if (hole.end == span.range.end && (region.role != Role::Heap || region.isGuess())) {
            return {};
        }
        return {alignUp(hole.start + headers, page),
                alignDown(hole.end == span.range.end ? hole.end : hole.end - 16, page)};
    };
}

} // namespace

Heap tracedHeap(std::span<const HeapStretch> stretches, const TraceInfo& info, const Capture& capture) {
    const BlockState between = info.lacksOlderBlocks ? BlockState::Unread : BlockState::Free;
    Heap heap{.basis = HeapBasis::Trace, .allocators = {{allocatorOf(info.heaps, capture)}}, .isEstimate = true};
    BlockTable blocks;
    KindList kinds(heap.kinds);
    std::map<Address, std::size_t> arenas;
    for (const HeapStretch& stretch : stretches) {
        const auto [arena, isNew] = arenas.try_emplace(stretch.handle, arenas.size());
        if (isNew) {
            heap.arenas.push_back({0, ArenaRole::Heap, stretch.handle == 0 ? stretch.range.start : stretch.handle});
        }
        heap.spans.push_back({stretch.range, arena->second});
        blocks.extendTo(stretch.range.start, BlockState::Outside);
        for (const HeapBlock& block : stretch.blocks) {
            blocks.extendTo(block.address, between);
            blocks.append(block.size, BlockState::Live, kinds.ofSize(block.size));
        }
        blocks.extendTo(stretch.range.end, between);
    }
    heap.blocks = std::make_shared<const BlockTable>(std::move(blocks));
    const RangeSet resident = capture.pages() ? capture.pages()->resident() : RangeSet();
    tally(heap, capture.pages() ? &resident : nullptr,
          heap.allocators.front().name == AllocatorName::Glibc ? likeGlibcsTrim(capture) : ReturnRule());
    return heap;
}

} // namespace fragscope

#include "app/gui/map/heap_lines.h"

#include "app/gui/common/plain_text.h"
#include "engine/analysis/usage/allocator_words.h"
#include "engine/analysis/usage/heap_blocks.h"
#include "engine/base/units.h"

namespace fragscope::gui {
namespace {

using HoverLines = std::vector<HoverText::Line>;
constexpr auto sentence = HoverText::Style::Sentence;

/// In a larger cell, the pointer stands for more than one block.
constexpr Bytes largestCellOfABlock = kibibyte;

QString stateText(BlockState state, AllocatorName allocator) {
    switch (state) {
    case BlockState::Leaked: return tr("Block of %1, leaked: nothing points to it");
    case BlockState::Overhead: return tr("%1 of the allocator's own headers");
    case BlockState::Undivided:
        return allocator == AllocatorName::Glibc ? tr("%1 that the program took with sbrk") : tr("%1 in use");
    case BlockState::Free: return tr("Hole of %1");
    case BlockState::Cached: return tr("Block of %1, free in a thread's cache");
    case BlockState::Unread: return tr("%1 of heap that could not be read");
    default: return tr("Block of %1, in use");
    }
}

HoverLines linesOfBlock(const Heap& heap, const Allocator& allocator, const Block& block) {
    HoverLines lines{{stateText(block.state, allocator.name).arg(sizeText(block.range.size())), sentence}};
    if (block.state == BlockState::Free && !wordsFor(allocator.name).release.empty()) {
        const Bytes returnable = pagesWithUse(heap, block.range, PageUse::Returnable);
        lines.push_back({returnable == 0 ? tr("A trim would give back none of it")
                                         : tr("A trim would give back %1 of it").arg(sizeText(returnable)),
                         sentence});
    } else if (isLive(block.state)) {
        const Address pointer = block.range.start + allocator.headerSize;
        lines.push_back(
            {tr("%1, at %2").arg(toDisplay(nameOf(heap.kinds[block.kind])), toDisplay(formatAddress(pointer))),
             sentence});
        if (const Bytes pinned = pinnedBy(heap, block.range); pinned > 0) {
            lines.push_back({tr("Keeps %1 of free memory in RAM").arg(sizeText(pinned)), sentence});
        }
    }
    return lines;
}

HoverLines linesOfCell(const Heap& heap, const HeapIndex& index, Range cell) {
    const HeapIndex::Amounts amounts = index.amountsIn(cell);
    QStringList parts;
    for (const auto& [use, text] : {std::pair(PageUse::InUse, tr("%1 in use")),
                                    {PageUse::Pinned, tr("%1 pinned")},
                                    {PageUse::Returnable, tr("%1 returnable")},
                                    {PageUse::Unread, tr("%1 unread")}}) {
        if (amounts[indexOf(use)] > 0) {
            parts += text.arg(sizeText(amounts[indexOf(use)]));
        }
    }
    return {{tr("%1 of heap here: %2")
                 .arg(sizeText(cell.size()), parts.isEmpty() ? tr("free, and not in RAM") : parts.join(", ")),
             sentence},
            {heap.blocks ? tr("Zoom in for single blocks") : QString(), HoverText::Style::Faint}};
}

} // namespace

std::optional<Block> blockUnder(const Scene::Side& side, const MapHit& hit) {
    const HeapPtr& heap = side.capture->heap();
    if (!heap || !heap->blocks) {
        return std::nullopt;
    }
    Block block = *heap->blocks->at(hit.address);
    block.range = block.state == BlockState::Free ? heap->blocks->holeAt(block.range.start) : block.range;
    const bool isDistinct = hit.range.size() <= largestCellOfABlock || block.range.size() >= 2 * hit.range.size();
    return block.state != BlockState::Outside && isDistinct ? std::optional(block) : std::nullopt;
}

std::vector<HoverText::Line> heapLines(const Scene& scene, const MapHit& hit) {
    const Scene::Side& side = scene.sides[hit.pane];
    const HeapPtr& heap = side.capture->heap();
    const HeapSpan* const span = heap ? heap->spanAt(hit.address) : nullptr;
    const HeapIndex* const index = scene.map.layers[hit.pane]->heap();
    if (span == nullptr || index == nullptr) {
        return {};
    }
    const auto block = blockUnder(side, hit);
    if (block) {
        return linesOfBlock(*heap, heap->allocatorOf(*span), *block);
    }
    // Without single blocks, nothing finer than a page is known.
    const Range pages{alignDown(hit.range.start, heapPageSize), alignUp(hit.range.end, heapPageSize)};
    return linesOfCell(*heap, *index, pages.intersection(span->range));
}

} // namespace fragscope::gui

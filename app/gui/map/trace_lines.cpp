#include "app/gui/map/trace_lines.h"

#include "app/gui/common/plain_text.h"
#include "engine/analysis/traces/makers.h"
#include "engine/base/units.h"

namespace fragscope::gui {
namespace {

std::span<const HeapBlock> blocksIn(const Scene::Side& side, const MapHit& hit) {
    const Range region = side.capture->regionHolding(hit.address).range;
    return side.tracedHeap()
               ? overlapping<HeapBlock>(side.tracedHeap()->blocks, hit.range.intersection(region), &HeapBlock::range)
               : std::span<const HeapBlock>();
}

QString holeLine(const HeapUse& heap, const Blame& blame, Range hole) {
    const QString line = tr("A hole of %1").arg(sizeText(hole.size()));
    const HeapBlock* const above = heap.blockAt(hole.end);
    return above ? tr("%1, below a block of %2 from %3")
                       .arg(line, sizeText(above->size), toDisplay(blame.nameOf(above->stack)))
                 : line;
}

} // namespace

Range rangeUnder(const Scene::Side& side, const MapHit& hit) {
    if (const auto blocks = blocksIn(side, hit); blocks.size() == 1 && hit.range.size() <= kibibyte) {
        return blocks.front().range();
    }
    return side.traced ? tracedRangeAt(*side.traced, hit.address) : side.capture->regionHolding(hit.address).range;
}

QString makerLine(const Scene::Side& side, const MapHit& hit) {
    const Region& region = side.capture->regionHolding(hit.address);
    if (!side.traced || !region.isUsed() || region.kind == Kind::Image) {
        return {};
    }
    const TracedMapping* const mapping = side.traced->mappingAt(hit.address);
    const QString line =
        mapping ? tr("Mapped by %1, with %2")
                      .arg(toDisplay(side.traced->blame.nameOf(mapping->stack)), toDisplay(nameOf(mapping->call)))
                : tr("Unattributed: no traced call created it");
    const Range part = tracedRangeAt(*side.traced, hit.address);
    return part == region.range ? line : tr("%1 (this %2 of the region)").arg(line, sizeText(part.size()));
}

QString heapLine(const Scene::Side& side, const MapHit& hit) {
    const HeapUse* const heap = side.tracedHeap();
    if (!heap) {
        return {};
    }
    const Blame& blame = side.traced->blame;
    const auto blocks = blocksIn(side, hit);
    if (blocks.empty()) {
        const Range hole = heap->model->blocks->holeAt(hit.address);
        return hole.empty() ? QString() : holeLine(*heap, blame, hole);
    }
    const HeapBlock& first = blocks.front();
    const QString maker = toDisplay(blame.nameOf(first.stack));
    return blocks.size() == 1
               ? tr("A live block of %1 at %2, from %3")
                     .arg(sizeText(first.size), toDisplay(formatAddress(first.address)), maker)
               : tr("%1 here, the first from %2").arg(toDisplay(formatCount(blocks.size(), "live block")), maker);
}

} // namespace fragscope::gui

#include "app/gui/map/hover_text.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/map/heap_lines.h"
#include "app/gui/map/trace_lines.h"
#include "engine/analysis/space/free_space.h"
#include "engine/model/naming.h"

namespace fragscope::gui {
namespace {

QString join(QStringList parts) {
    parts.removeAll({});
    return parts.join(QStringLiteral(" · "));
}

QString accessOf(const Region& region) {
    return join({toDisplay(nameOf(region.state)),
                 region.protection ? toDisplay(formatProtection(*region.protection)) : QString()});
}

QString sizesOf(const Capture& capture, std::size_t index) {
    const Region& region = capture.regions()[index];
    const QString size = sizeText(region.range.size());
    if (region.isFree()) {
        const QString usable = sizeText(freeBlockAt(capture, index).usable.size());
        return join({size, usable == size ? QString() : tr("%1 usable").arg(usable)});
    }
    const auto resident = capture.counter(index, Counter::Resident);
    const Bytes swapped = capture.counter(index, Counter::Swapped).value_or(0);
    return join({size, accessOf(region), resident ? tr("%1 resident").arg(sizeText(*resident)) : QString(),
                 swapped > 0 ? tr("%1 swapped").arg(sizeText(swapped)) : QString()});
}

/// Empty if every resident page is the process's own.
QString sharingOf(const Counters& counters) {
    const auto amount = [&](Counter counter, const QString& text) {
        return counters[counter] ? text.arg(sizeText(counters.orZero(counter))) : QString();
    };
    const bool isShared = counters.orZero(Counter::Shared) > 0;
    return join(
        {isShared ? amount(Counter::Private, tr("%1 unique")) : QString(),
         isShared ? amount(Counter::Proportional, tr("%1 proportional")) : QString(),
         counters.orZero(Counter::LazilyFreed) > 0 ? amount(Counter::LazilyFreed, tr("%1 lazily freed")) : QString()});
}

/// What the cell holds on both sides of a comparison in the Memory view, if that differs.
QString changeOf(const Scene& scene, const MapHit& hit) {
    const auto describe = [&](std::size_t side) {
        const PartSizes sizes = scene.map.layers[side]->parts()->contentsOf(hit.range).sizes;
        if (sizes.total() == 0) {
            return tr("nothing in RAM");
        }
        return sizes.insideHeap() > 0 ? tr("%1 of %2 in use").arg(sizeText(sizes[Part::InUse]), sizeText(sizes.total()))
                                      : tr("%1 in RAM").arg(sizeText(sizes.total()));
    };
    if (!scene.diff || !scene.map.isMemory()) {
        return {};
    }
    if (!scene.map.layers[hit.pane]->paged().within(hit.range).empty()) {
        return tr("Shared in A, and this process's own in B");
    }
    return describe(0) == describe(1) ? QString() : tr("In A %1, in B %2").arg(describe(0), describe(1));
}

QString wholeOf(const Capture& capture, std::size_t index) {
    const Range part = capture.regions()[index].range;
    const Range whole = capture.wholeAt(part.start);
    if (whole == part) {
        return {};
    }
    return (capture.moduleAt(part.start) ? tr("Part of a module of %1") : tr("Part of an allocation of %1"))
        .arg(sizeText(whole.size()));
}

QString makerOf(const Capture& capture, const Module& module) {
    return join({toDisplay(capture.text(module.company)), toDisplay(capture.text(module.version))});
}

QString placementOf(const Module& module) {
    if (module.aslr.value_or(false)) {
        return tr("Asks for a random base (ASLR)");
    }
    if (!module.preferredBase) {
        return {};
    }
    return module.preferredBase == module.range.start
               ? tr("At its preferred base")
               : tr("Moved from its preferred base, %1").arg(toDisplay(formatAddress(*module.preferredBase)));
}

QString stateOf(PageState page) {
    if (!page.resident) {
        return page.swapped ? tr("swapped out") : tr("not in memory");
    }
    return join({tr("resident"), page.shareable ? tr("shareable") : tr("private"), page.huge ? tr("huge") : QString(),
                 page.locked ? tr("locked") : QString()});
}

/// Describes the page under the pointer, or all the cell's pages if the cell is larger than a page.
QString pagesOf(const MapLayer& layer, const MapHit& hit, const Region& region) {
    const PageSet* const pages = layer.capture().pages();
    if (!pages || !region.isUsed()) {
        return {};
    }
    const Range cell = hit.range.intersection(region.range);
    const Bytes pageSize = layer.capture().limits().pageSize;
    const auto runs = pages->within(cell);
    const bool allAlike = runs.empty() || runs.front().range.contains(cell);
    const Range meant = cell.size() <= pageSize ? Range{hit.address, hit.address + 1} : cell;
    const QString moved = hit.pane == 0 ? tr("no longer in memory in B") : tr("paged in since A");
    const QString change = layer.paged().within(meant).empty() ? QString() : moved;
    if (cell.size() <= pageSize) {
        return tr("Page %1: %2")
            .arg(toDisplay(formatAddress(alignDown(hit.address, pageSize))),
                 join({stateOf(pages->stateAt(hit.address)), change}));
    }
    const QString share =
        tr("%1 of %2 resident").arg(sizeText(layer.residency()->residentIn(cell)), sizeText(cell.size()));
    return tr("Pages here: %1")
        .arg(join({allAlike ? stateOf(pages->stateAt(cell.start)) : share,
                   change.isEmpty() ? change : tr("some %1").arg(change)}));
}

QString otherSideOf(const Scene& scene, const MapHit& hit) {
    if (!scene.diff || scene.diff->comparison != Comparison::ByAddress ||
        scene.map.layers[hit.pane]->changed().within({hit.address, hit.address + 1}).empty()) {
        return {};
    }
    const Capture& other = *scene.sides[1 - hit.pane].capture;
    const Region& region = other.regionHolding(hit.address);
    return tr("In %1: %2")
        .arg(hit.pane == 0 ? "B" : "A",
             join({toDisplay(blockName(other, region)), region.isUsed() ? accessOf(region) : QString()}));
}

} // namespace

HoverText hoverTextFor(const Scene& scene, const MapHit& hit) {
    const Capture& capture = *scene.sides[hit.pane].capture;
    const std::size_t index = capture.regionAt(hit.address);
    const Region& region = capture.regions()[index];
    const int digits = addressDigits(capture.limits().space());
    const bool isLargest = !scene.map.isMemory() && region.range == scene.sides[hit.pane].summary.largestFreeBlock;
    const QString title = isLargest ? tr("Largest free block") : toDisplay(blockName(capture, region));
    const QString type = toDisplay(capitalized(nameOf(typeOf(region))));

    const Module* const holder = capture.moduleAt(hit.address);
    static const Module noModule;
    const Module& module = holder ? *holder : noModule;

    using Style = HoverText::Style;
    HoverText text;
    text.tag =
        join({region.isUsed() && type != title ? type : QString(), toDisplay(capture.text(region.section)),
              region.ownerIsFile ? toDisplay(capture.text(region.label)) : QString(),
              capture.meaningOf(region.label).kind == LabelKind::NamedStack ? tr("thread %1").arg(region.threadId)
                                                                            : QString(),
              region.shared ? tr("shared") : QString()});
    text.lines = {
        {title, Style::Title},
        {toDisplay(capture.text(module.description))},
        {makerOf(capture, module)},
        {region.ownerIsFile ? toDisplay(capture.text(region.owner)) : QString(), Style::Path},
        {toDisplay(formatAddress(region.range.start, digits) + " – " + formatAddress(region.range.end, digits)),
         Style::Addresses},
        {sizesOf(capture, index)},
        {sharingOf(capture.counters(index))},
        {scene.map.isMemory() ? changeOf(scene, hit) : pagesOf(*scene.map.layers[hit.pane], hit, region)},
        {makerLine(scene.sides[hit.pane], hit), Style::Sentence},
        {heapLine(scene.sides[hit.pane], hit), Style::Sentence},
        {wholeOf(capture, index), Style::Faint},
        {region.isGuess() ? tr("A guess. %1").arg(toDisplay(capture.text(region.evidence))) : QString(), Style::Note},
        {placementOf(module), Style::Faint},
        {otherSideOf(scene, hit), Style::Faint},
        {hit.more > 0 ? tr("and %1 more here; zoom in to see them").arg(hit.more) : QString(), Style::Faint}};
    std::ranges::move(heapLines(scene, hit), std::back_inserter(text.lines));
    std::erase_if(text.lines,
                  [](const HoverText::Line& line) { return line.text.isEmpty() && line.style != Style::Title; });
    return text;
}

QString HoverText::whole() const {
    QStringList all;
    for (const Line& line : lines) {
        all += line.style == Style::Title ? join({line.text, tag}) : line.text;
    }
    return all.join('\n');
}

} // namespace fragscope::gui

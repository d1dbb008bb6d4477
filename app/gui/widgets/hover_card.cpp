#include "app/gui/widgets/hover_card.h"

#include "app/gui/theme.h"
#include "app/gui/widgets/trace_lines.h"
#include "engine/analysis/free_space.h"
#include "engine/model/naming.h"
#include "engine/model/units.h"

#include <QPainter>

namespace fragscope::gui {
namespace {

constexpr int padding = 11;
constexpr int lineGap = 3;
constexpr int tagGap = 20;
constexpr int widest = 420;
constexpr QPoint offsetFromCell(14, 8);

QString sizeText(Bytes size) {
    return QString::fromStdString(formatSize(size));
}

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
        return join({size, usable == size ? QString() : HoverCard::tr("%1 usable").arg(usable)});
    }
    const auto resident = capture.counter(index, Counter::Resident);
    const Bytes swapped = capture.counter(index, Counter::Swapped).value_or(0);
    return join({size, accessOf(region), resident ? HoverCard::tr("%1 resident").arg(sizeText(*resident)) : QString(),
                 swapped > 0 ? HoverCard::tr("%1 swapped").arg(sizeText(swapped)) : QString()});
}

QString wholeOf(const Capture& capture, std::size_t index) {
    const Range part = capture.regions()[index].range;
    const Module* const module = capture.moduleAt(part.start);
    const Range whole = module ? module->range : capture.rangeOf(capture.allocationOf(index));
    if (whole == part) {
        return {};
    }
    return (module ? HoverCard::tr("Part of a module of %1") : HoverCard::tr("Part of an allocation of %1"))
        .arg(sizeText(whole.size()));
}

QString makerOf(const Capture& capture, const Module& module) {
    return join({toDisplay(capture.text(module.company)), toDisplay(capture.text(module.version))});
}

QString placementOf(const Module& module) {
    if (module.aslr.value_or(false)) {
        return HoverCard::tr("Asks for a random base (ASLR)");
    }
    if (!module.preferredBase) {
        return {};
    }
    return module.preferredBase == module.range.start ? HoverCard::tr("At its preferred base")
                                                      : HoverCard::tr("Moved from its preferred base, %1")
                                                            .arg(toDisplay(formatAddress(*module.preferredBase)));
}

QString stateOf(PageState page) {
    if (!page.resident) {
        return page.swapped ? HoverCard::tr("swapped out") : HoverCard::tr("not in memory");
    }
    return join({HoverCard::tr("resident"), page.shareable ? HoverCard::tr("shareable") : HoverCard::tr("private"),
                 page.huge ? HoverCard::tr("huge") : QString(), page.locked ? HoverCard::tr("locked") : QString()});
}

/// Of the one page under the pointer, or while a cell holds several that differ, of those.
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
    const QString moved = hit.pane == 0 ? HoverCard::tr("no longer in memory in B") : HoverCard::tr("paged in since A");
    const QString change = layer.paged().within(meant).empty() ? QString() : moved;
    if (cell.size() <= pageSize) {
        return HoverCard::tr("Page %1: %2")
            .arg(toDisplay(formatAddress(alignDown(hit.address, pageSize))),
                 join({stateOf(pages->stateAt(hit.address)), change}));
    }
    const QString share =
        HoverCard::tr("%1 of %2 resident").arg(sizeText(layer.residency()->residentIn(cell)), sizeText(cell.size()));
    return HoverCard::tr("Pages here: %1")
        .arg(join({allAlike ? stateOf(pages->stateAt(cell.start)) : share,
                   change.isEmpty() ? change : HoverCard::tr("some %1").arg(change)}));
}

QString otherSideOf(const Scene& scene, const MapHit& hit) {
    if (!scene.diff || scene.diff->comparison != Comparison::ByAddress ||
        scene.map.layers[hit.pane]->changed().within({hit.address, hit.address + 1}).empty()) {
        return {};
    }
    const Capture& other = *scene.sides[1 - hit.pane].capture;
    const Region& region = other.regions()[other.regionAt(hit.address)];
    return HoverCard::tr("In %1: %2")
        .arg(hit.pane == 0 ? "B" : "A",
             join({toDisplay(blockName(other, region)), region.isUsed() ? accessOf(region) : QString()}));
}

} // namespace

HoverCard::HoverCard(QWidget* map) : QWidget(map) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
}

void HoverCard::describe(const Scene& scene, const MapHit& hit) {
    const Capture& capture = *scene.sides[hit.pane].capture;
    const std::size_t index = capture.regionAt(hit.address);
    const Region& region = capture.regions()[index];
    const int digits = addressDigits(capture.limits().space());
    const bool isLargest = region.range == scene.sides[hit.pane].summary.largestFreeBlock;
    const QString title = isLargest ? tr("Largest free block") : toDisplay(blockName(capture, region));
    const QString type = toDisplay(capitalized(nameOf(typeOf(region))));

    const Module* const holder = capture.moduleAt(hit.address);
    static const Module noModule;
    const Module& module = holder ? *holder : noModule;

    tag_ = join({region.isUsed() && type != title ? type : QString(), toDisplay(capture.text(region.section)),
                 region.ownerIsFile ? toDisplay(capture.text(region.label)) : QString(),
                 region.shared ? tr("shared") : QString()});
    lines_ = {
        {title, Style::Title},
        {toDisplay(capture.text(module.description))},
        {makerOf(capture, module)},
        {region.ownerIsFile ? toDisplay(capture.text(region.owner)) : QString(), Style::Path},
        {toDisplay(formatAddress(region.range.start, digits) + " – " + formatAddress(region.range.end, digits)),
         Style::Addresses},
        {sizesOf(capture, index)},
        {pagesOf(*scene.map.layers[hit.pane], hit, region)},
        {makerLine(scene.sides[hit.pane], hit), Style::Sentence},
        {heapLine(scene.sides[hit.pane], hit), Style::Sentence},
        {wholeOf(capture, index), Style::Faint},
        {region.isGuess() ? tr("A guess. %1").arg(toDisplay(capture.text(region.evidence))) : QString(), Style::Note},
        {placementOf(module), Style::Faint},
        {otherSideOf(scene, hit), Style::Faint},
        {hit.more > 0 ? tr("and %1 more here; zoom in to see them").arg(hit.more) : QString(), Style::Faint}};
    std::erase_if(lines_, [](const Line& line) { return line.text.isEmpty() && line.style != Style::Title; });
}

QString HoverCard::text() const {
    QStringList all;
    for (const Line& line : lines_) {
        all += line.style == Style::Title ? join({line.text, tag_}) : line.text;
    }
    return all.join('\n');
}

QFont HoverCard::fontOf(Style style) {
    if (style == Style::Addresses) {
        return Theme::monospace();
    }
    return style == Style::Title ? Theme::font(1.1, QFont::DemiBold) : Theme::font();
}

int HoverCard::heightOf(const Line& line) {
    const QFontMetrics metrics(fontOf(line.style));
    return line.wraps() ? metrics.boundingRect(0, 0, widest, 0, Qt::TextWordWrap, line.text).height()
                        : metrics.height();
}

void HoverCard::showFor(const Scene& scene, const MapHit& hit) {
    describe(scene, hit);
    QSize size(0, -lineGap);
    for (const Line& line : lines_) {
        const QFontMetrics metrics(fontOf(line.style));
        const int tagWidth = line.style == Style::Title ? tagGap + fontMetrics().horizontalAdvance(tag_) : 0;
        size = {std::max(size.width(), metrics.horizontalAdvance(line.text) + tagWidth + 2),
                size.height() + heightOf(line) + lineGap};
    }
    size = QSize(std::min(size.width(), widest), size.height()) + QSize(2 * padding, 2 * padding);

    // Below the row if it fits, else above, so that it never hides the block.
    const QRect room = parentWidget()->rect();
    const int below = hit.rect.bottom() + offsetFromCell.y();
    const int top =
        below + size.height() <= room.bottom() ? below : hit.rect.top() - offsetFromCell.y() - size.height();
    const int left = std::min(hit.rect.right() + offsetFromCell.x(), room.right() - size.width());
    setGeometry({QPoint(std::max(left, 0), std::max(top, 0)), size});
    setAccessibleName(text());
    show();
    update();
}

void HoverCard::paintEvent(QPaintEvent* /*event*/) {
    const Colours dark = Colours::dark();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(toColor(dark.reserved));
    painter.setBrush(toColor(dark.free));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);

    QRect rest = rect().adjusted(padding, padding, -padding, -padding);
    const QColor faint = toColor(blend(dark.faintInk, dark.ink, 0.3));
    painter.setPen(faint);
    painter.drawText(rest.adjusted(0, 1, 0, 0), Qt::AlignRight | Qt::AlignTop, tag_);
    for (const Line& line : lines_) {
        const int width =
            rest.width() - (line.style == Style::Title ? tagGap + fontMetrics().horizontalAdvance(tag_) : 0);
        painter.setFont(fontOf(line.style));
        const bool isFaint = line.style == Style::Faint || line.style == Style::Path || line.style == Style::Note;
        painter.setPen(isFaint ? faint : toColor(dark.ink));
        if (line.wraps()) {
            painter.drawText(rest, Qt::AlignTop | Qt::TextWordWrap, line.text);
        } else {
            painter.drawText(rest, Qt::AlignTop,
                             painter.fontMetrics().elidedText(
                                 line.text, line.style == Style::Path ? Qt::ElideLeft : Qt::ElideMiddle, width));
        }
        rest.setTop(rest.top() + heightOf(line) + lineGap);
    }
}

} // namespace fragscope::gui

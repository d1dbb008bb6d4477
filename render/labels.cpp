#include "render/labels.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

#include <map>

namespace fragscope {
namespace {

constexpr std::size_t narrowestLabel = 32 / cellWidth;

/// The longest stretch of cells that are all changed or all unchanged. A label across both shades would be unreadable
/// on one of them.
CellSpan longestEvenPart(std::span<const MapCell> cells, CellSpan run) {
    CellSpan longest;
    for (CellSpan part{run.first, run.first}; part.last < run.last;) {
        part.first = cells[part.last].changed == cells[part.first].changed ? part.first : part.last;
        ++part.last;
        longest = part.size() > longest.size() ? part : longest;
    }
    return longest;
}

/// Where a run's label goes: the middle one of the rows that it fills or, if it fills none, its longer part.
CellSpan roomIn(CellSpan run, std::size_t columns) {
    const std::size_t firstFull = alignUp(run.first, columns);
    const std::size_t endFull = alignDown(run.last, columns);
    if (firstFull < endFull) {
        const std::size_t start = alignDown((firstFull + endFull - 1) / 2, columns);
        return {start, start + columns};
    }
    if (firstFull > endFull) {
        return run;
    }
    return firstFull - run.first >= run.last - firstFull ? CellSpan{run.first, firstFull}
                                                         : CellSpan{firstFull, run.last};
}

std::vector<std::string> textsFor(const MapLayer& layer, const Region& region) {
    const Capture& capture = layer.capture();
    const std::string size = formatSize(region.range.size());
    if (region.range == layer.largestFree()) {
        return {"Largest free block " + size, "Largest free " + size, size};
    }
    const std::string name = printable(blockName(capture, region));
    if (region.section != StringId::None) {
        const std::string section = printable(capture.text(region.section));
        return {fmt::format("{} {} · {}", name, section, size), fmt::format("{} {}", name, section), section};
    }
    if (region.role == Role::Stack && region.threadId != 0) {
        return {fmt::format("{} · {}", name, size), name, fmt::format("Stack {}", region.threadId), "Stack"};
    }
    // The name of a region in a run already includes its size.
    if (capture.meaningOf(region.label).kind == LabelKind::Run && name.find(size) != std::string::npos) {
        return {name, size};
    }
    if (region.owner != StringId::None || region.label != StringId::None) {
        return {fmt::format("{} · {}", name, size), name, region.owner == StringId::None ? size : name};
    }
    return {fmt::format("{} {}", name, size), size};
}

std::vector<std::string> textsFor(const Capture& capture, const Module& module) {
    const std::string name = printable(fileName(capture.text(module.path), capture.process().os));
    const std::string stem = name.substr(0, std::min(name.find(".so."), name.rfind('.')));
    return {fmt::format("{} · {}", name, formatSize(module.range.size())), name, stem};
}

const Module* moduleOf(const Region& region, std::span<const Module> modules, Seeker& seeker) {
    if (region.kind != Kind::Image || modules.empty()) {
        return nullptr;
    }
    const auto startOf = [](const Module& module) { return module.range.start; };
    const Module& nearest = modules[seeker.seek(modules, region.range.start, startOf)];
    return nearest.range.contains(region.range.start) ? &nearest : nullptr;
}

/// Of a text that would appear many times, this keeps the label with the most room.
std::vector<Label> withoutRepeats(std::vector<Label> labels) {
    constexpr int mostRepeats = 2;
    std::map<std::string, std::pair<int, CellSpan>> byText;
    for (const Label& label : labels) {
        auto& [count, widest] = byText[label.texts.front()];
        ++count;
        widest = label.room.size() > widest.size() ? label.room : widest;
    }
    std::erase_if(labels, [&](const Label& label) {
        const auto& [count, widest] = byText[label.texts.front()];
        return count > mostRepeats && widest.first != label.room.first;
    });
    return labels;
}

} // namespace

std::vector<Label> labelsFor(const MapLayer& layer, Grid grid, std::span<const MapCell> cells) {
    const Capture& capture = layer.capture();
    const auto regionOf = [&](std::size_t cell) -> const Region& { return capture.regions()[cells[cell].region]; };
    const auto endOfModule = [&](const Module& module, std::size_t cell) {
        while (cell < cells.size() && !cells[cell].isOutside() && module.range.contains(regionOf(cell).range)) {
            ++cell;
        }
        return cell;
    };

    std::vector<Label> labels;
    std::size_t labelPartsUpTo = 0;
    Seeker seeker;
    const bool hasSelection = std::ranges::any_of(cells, &MapCell::selected);
    for (CellSpan run; run.last < cells.size() && !cells[run.last].isOutside();) {
        run = runAround(cells, run.last);
        const Region& region = regionOf(run.first);
        const Module* module = run.first >= labelPartsUpTo ? moduleOf(region, capture.modules(), seeker) : nullptr;
        if (module) {
            const std::size_t end = endOfModule(*module, run.last);
            const bool partsHaveRoom = end - run.first > 2 * grid.columns;
            labelPartsUpTo = end;
            run.last = partsHaveRoom ? run.last : end;
            module = partsHaveRoom ? nullptr : module;
        }
        if (const CellSpan room = roomIn(longestEvenPart(cells, run), grid.columns); room.size() >= narrowestLabel) {
            const MapCell& middle = cells[(room.first + room.last) / 2];
            const bool faded = (hasSelection && !middle.selected) || (!layer.changed().empty() && !middle.changed &&
                                                                      middle.pages.residence == Residence::Unknown);
            labels.push_back({room, module ? textsFor(capture, *module) : textsFor(layer, region),
                              region.range == layer.largestFree(), region.isFree() || faded});
        }
    }
    return withoutRepeats(std::move(labels));
}

std::vector<Label> memoryLabelsFor(const MapLayer& layer, const Projection& projection,
                                   std::span<const MapCell> cells) {
    const Capture& capture = layer.capture();
    const auto allocationOf = [&](std::size_t cell) {
        const auto& parts = cells[cell].parts;
        return parts && parts->filled > 0 && !isInsideHeap(parts->main)
                   ? std::optional(capture.regions()[cells[cell].region].allocationBase)
                   : std::nullopt;
    };
    std::vector<Label> labels;
    for (const Stretch& stretch : projection.stretches()) {
        for (CellSpan run{0, stretch.cells.first}; run.last < stretch.cells.last;) {
            run = {run.last, run.last + 1};
            const auto allocation = allocationOf(run.first);
            while (run.last < stretch.cells.last && allocationOf(run.last) == allocation) {
                ++run.last;
            }
            const Region& region = capture.regions()[cells[run.first].region];
            const CellSpan room = roomIn(run, projection.grid().columns);
            if (!allocation || room.size() < narrowestLabel ||
                (region.owner == StringId::None && region.label == StringId::None) ||
                (region.role == Role::Heap && !region.isGuess())) {
                continue;
            }
            const std::string name = printable(blockName(capture, region));
            if (!projection.hasHeadings() || name != printable(projection.scale().areas()[stretch.area].name)) {
                labels.push_back({room, {name, name.substr(0, name.find(".so"))}});
            }
        }
    }
    return withoutRepeats(std::move(labels));
}

std::vector<Heading> headingsFor(const MapLayer& layer, const Projection& projection) {
    const std::span<const Area> areas = projection.scale().areas();
    std::vector<Heading> headings;
    for (const auto& [area, cells, start, end] :
         projection.hasHeadings() ? projection.stretches() : std::span<const Stretch>()) {
        const Range range{areas[area].start,
                          area + 1 < areas.size() ? areas[area + 1].start : projection.scale().end()};
        const PartSizes sizes = layer.parts()->contentsOf(range).sizes;
        std::string note = formatSize(sizes.total()) + (layer.parts()->isCommitted() ? " committed" : "");
        const auto addShare = [&](Part part, Bytes whole, std::string_view what) {
            note += fmt::format(" · {} {}", formatShare(static_cast<double>(sizes[part]) / static_cast<double>(whole)),
                                what);
        };
        if (2 * sizes.insideHeap() > sizes.total()) {
            addShare(Part::InUse, sizes.insideHeap(), "in use");
        } else if (10 * sizes[Part::LazilyFreed] > sizes.total()) {
            addShare(Part::LazilyFreed, sizes.total(), "lazily freed");
        }
        headings.push_back(
            {{cells.first - headingRows * projection.grid().columns, cells.first}, printable(areas[area].name), note});
    }
    return headings;
}

void labelPreview(std::vector<Label>& labels, const Capture& capture, const Projection& projection,
                  const RangeSet& blocks) {
    for (const Range block : blocks.ranges()) {
        const CellSpan run = projection.cellsOf(block);
        if (const CellSpan room = roomIn(run, projection.grid().columns); room.size() >= narrowestLabel) {
            std::erase_if(labels, [&](const Label& label) {
                const CellSpan cleared = label.isFaint ? run : room;
                return label.room.first < cleared.last && cleared.first < label.room.last;
            });
            const std::string size = formatSize(block.size());
            const bool isFree = capture.regionsIn(block).size() == 1 && capture.regionHolding(block.start).isFree();
            labels.push_back({room,
                              {(isFree ? "Room for it in " : "Would be one free block of ") + size,
                               (isFree ? "Fits in " : "Would be ") + size, size}});
        }
    }
}

} // namespace fragscope

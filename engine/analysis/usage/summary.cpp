#include "engine/analysis/usage/summary.h"

#include "engine/analysis/space/free_space.h"

namespace fragscope {
namespace {

void addFreeBytes(TypeSummary& row, Bytes size, Bytes largestPiece) {
    row.totals.regions += size > 0 ? 1 : 0;
    row.totals.size += size;
    row.largest = std::max(row.largest, largestPiece);
}

bool continuesAllocation(const Region& previous, const Region& region) {
    return previous.isUsed() && previous.allocationBase == region.allocationBase && typeOf(previous) == typeOf(region);
}

Figures figuresOf(const Capture& capture, const Summary& summary) {
    Figures figures{
        .moduleCount = capture.modules().size(), .mappingCount = capture.info().usage.mappingCount, .resident = 0};
    for (const TypeSummary& row : summary.types) {
        if (row.type < Type::Unusable) {
            figures.regionCount += row.totals.regions;
            figures.used += row.totals.size;
            figures.committed += row.totals.committed;
            accumulate(figures.resident, row.totals.resident);
        }
    }
    figures.resident = figures.resident ? figures.resident : capture.info().usage.resident;
    if (summary.types[indexOf(Type::Unknown)].totals.size == 0) {
        const TypeSummary& usable = summary.types[indexOf(Type::Free)];
        const Bytes unusable = summary.types[indexOf(Type::Unusable)].totals.size;
        figures.free = usable.totals.size + unusable;
        figures.unusable = unusable;
        figures.largestFree = summary.largestFreeBlock.size();
        figures.largestUsable = usable.largest;
    }
    return figures;
}

} // namespace

std::optional<double> Figures::fragmentation() const {
    const auto usableBytes = usable();
    if (!usableBytes || !largestUsable) {
        return std::nullopt;
    }
    return *usableBytes == 0 ? 0 : 1 - static_cast<double>(*largestUsable) / static_cast<double>(*usableBytes);
}

Summary summarize(const Capture& capture) {
    Summary summary;
    for (const Type type : allOf<Type>()) {
        summary.types.push_back({.type = type});
    }
    const auto& regions = capture.regions();
    Bytes allocationSize = 0;
    for (std::size_t i = 0; i < regions.size(); ++i) {
        const Region& region = regions[i];
        TypeSummary& row = summary.types[indexOf(typeOf(region))];
        if (region.isFree()) {
            const FreeBlock block = freeBlockAt(capture, i);
            addFreeBytes(row, block.range.size() - block.unusable, block.usable.size());
            addFreeBytes(summary.types[indexOf(Type::Unusable)], block.unusable, block.unusable);
            if (block.range.size() > summary.largestFreeBlock.size()) {
                summary.largestFreeBlock = block.range;
            }
        } else {
            allocationSize =
                region.range.size() + (i > 0 && continuesAllocation(regions[i - 1], region) ? allocationSize : 0);
            row.totals.add(capture, i);
            row.largest = std::max(row.largest, allocationSize);
        }
    }
    summary.figures = figuresOf(capture, summary);
    if (summary.types.back().totals.size == 0) {
        summary.types.pop_back();
    }
    return summary;
}

CaptureEntry entryFor(const TitledCapture& titled, std::size_t number) {
    return entryFor(titled, number, summarize(*titled.capture).figures);
}

CaptureEntry entryFor(const TitledCapture& titled, std::size_t number, const Figures& figures) {
    const Capture& capture = *titled.capture;
    return {number, titled.title, capture.info().time, capture.process(), capture.detail(), figures};
}

} // namespace fragscope

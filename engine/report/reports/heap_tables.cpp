#include "engine/report/reports/heap_tables.h"

#include "engine/analysis/usage/heap_blocks.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/report/table/table_builder.h"

namespace fragscope {
namespace {

constexpr std::size_t mostHeapRowsInText = 10;

struct SumColumn {
    const char* key;
    const char* title;
    Format format;
    Cell (*value)(const HeapSums&);
    const char* help;
};

using Sums = const HeapSums&;

constexpr std::array<SumColumn, 9> sumColumns{{
    {"held_bytes", "Held", Format::Size, [](Sums s) { return Cell(s.held); },
     "What the allocator has taken from the system"},
    {"live_bytes", "In use", Format::Size, [](Sums s) { return s.knowsUse() ? Cell(s.live) : Cell(); },
     "Blocks that the program has not freed"},
    {"block_count", "Blocks", Format::Count, [](Sums s) { return Cell(s.blockCount); }, "The blocks in use"},
    {"free_bytes", "Free", Format::Size, [](Sums s) { return s.knowsUse() ? Cell(s.free()) : Cell(); },
     "Held and not in use, whether in RAM or not"},
    {"cached_bytes", "In thread caches", Format::Size, [](Sums s) { return Cell(s.cached); },
     "The part of the free memory that threads keep for themselves"},
    {"resident_bytes", "In RAM", Format::Size, [](Sums s) { return Cell(s.resident); },
     "The part of the held memory that is resident"},
    {"returnable_bytes", "Returnable", Format::Size, [](Sums s) { return Cell(s.returnable); },
     "What the allocator's release call, such as malloc_trim(0), would give back now"},
    {"pinned_bytes", "Pinned", Format::Size, [](Sums s) { return Cell(s.pinned); },
     "Free and in RAM, but not returnable"},
    {"unread_bytes", "Unread", Format::Size, [](Sums s) { return Cell(s.unread); },
     "Swapped out, not in the dump, or corrupt"},
}};

/// `holderOf` gives an item's allocator and its sums.
template <typename Item, typename Getter>
void addSumColumns(TableBuilder<Item>& rows, const Getter& holderOf) {
    for (const SumColumn& sum : sumColumns) {
        const auto cell = [holderOf, sum](const Item& item) {
            const auto [allocator, sums] = holderOf(item);
            const bool isKnown =
                allocator->depth != HeapDepth::Recognised && (sum.format != Format::Count || countsBlocks(*allocator));
            return isKnown ? sum.value(sums) : Cell();
        };
        rows.column(sum.key, sum.title, sum.format, cell, sum.help);
    }
}

template <typename Index>
std::vector<Index> indexesWhere(std::size_t count, const std::function<bool(std::size_t)>& holds) {
    std::vector<Index> indexes;
    for (std::size_t i = 0; i < count; ++i) {
        if (holds(i)) {
            indexes.push_back(static_cast<Index>(i));
        }
    }
    return indexes;
}

Table tableOfKinds(const HeapPtr& heap, std::string key, std::string title, BlockSums BlockKind::* part,
                   Bytes BlockSums::* order) {
    const auto figure = [heap, part](auto member) {
        return [heap, part, member](std::size_t id) { return heap->kinds[id].*part.*member; };
    };
    auto ids = indexesWhere<KindId>(heap->kinds.size(), [&](std::size_t id) {
        return order == &BlockSums::live ? figure(&BlockSums::count)(id) > 0 : figure(order)(id) > 0;
    });
    std::ranges::stable_sort(ids, std::greater(), figure(order));
    TableBuilder<KindId> rows(std::move(key), std::move(title), std::move(ids));
    rows.column(
        "name", "Kind", Format::Text, [heap](KindId id) { return nameOf(heap->kinds[id]); },
        "A C++ class, a Python type, text, or else the size of the blocks");
    rows.column("named_by", "Named by", Format::Text, [heap](KindId id) { return nameOf(heap->kinds[id].basis); });
    rows.column("allocator", "Allocator", Format::Text,
                [heap](KindId id) { return nameOf(heap->allocators[heap->kinds[id].allocator].name); });
    rows.column("block_count", "Blocks", Format::Count, figure(&BlockSums::count));
    rows.column("live_bytes", "In use", Format::Size, figure(&BlockSums::live));
    rows.column(
        "pinned_bytes", "Pins", Format::Size,
        [isKnown = heap->sums().pinned.has_value(), pinned = figure(&BlockSums::pinned)](KindId id) {
            return isKnown ? Cell(pinned(id)) : Cell();
        },
        "The free memory that these blocks keep in RAM by sharing pages with it");
    rows.table.identity = rows.byRow(
        [heap](KindId id) { return std::hash<std::string>()(nameOf(heap->kinds[id])) + heap->kinds[id].allocator; });
    rows.table.ranges = rows.byRow([heap, onlyLeaked = part == &BlockKind::leaked](KindId id) {
        return blocksWhere(*heap, [=](const Block& block) {
            return block.kind == id && (onlyLeaked ? block.state == BlockState::Leaked : isLive(block.state));
        });
    });
    rows.table.brief = {"live_bytes", "block_count", "pinned_bytes", "name"};
    rows.table.mostRowsInText = mostHeapRowsInText;
    return rows.table;
}

Table sizeTable(std::string key, std::string title, const char* counted, std::vector<SizeClass> classes) {
    std::erase_if(classes, [](const SizeClass& sizes) { return sizes.count == 0; });
    TableBuilder<SizeClass> rows(std::move(key), std::move(title), std::move(classes));
    rows.column("from_bytes", "From", Format::Size, &SizeClass::from);
    rows.column("count", counted, Format::Count, &SizeClass::count);
    rows.column("size", "Total", Format::Size, &SizeClass::total);
    return rows.table;
}

/// The pointer that the program has.
Address pointerTo(const Heap& heap, Range block) {
    const HeapSpan* const span = heap.spanAt(block.start);
    return block.start + (span ? heap.allocatorOf(*span).headerSize : 0);
}

template <typename Item, typename Getter>
void addBlockColumns(TableBuilder<Item>& rows, const HeapPtr& heap, const Getter& blockOf) {
    rows.column(
        "start", "Start", Format::Hex,
        [heap, blockOf](const Item& item) { return pointerTo(*heap, blockOf(item).range); },
        "The address that malloc returned");
    rows.column(
        "size", "Size", Format::Size, [blockOf](const Item& item) { return blockOf(item).range.size(); },
        "With the allocator's header and rounding");
    rows.column("kind", "Kind", Format::Text,
                [heap, blockOf](const Item& item) { return nameOf(heap->kinds[blockOf(item).kind]); });
    rows.locateBy([blockOf](const Item& item) { return blockOf(item).range; });
}

} // namespace

std::vector<Field> heapSumFields(const Heap& heap) {
    const HeapSums sums = heap.sums();
    std::vector<Field> fields;
    fields.reserve(sumColumns.size());
    for (const SumColumn& sum : sumColumns) {
        fields.push_back({sum.key, "", sum.format, heap.isRead() ? sum.value(sums) : Cell()});
    }
    return fields;
}

Table allocatorTable(const HeapPtr& heap) {
    TableBuilder<std::size_t> rows(
        "allocators", "Allocators",
        indexesWhere<std::size_t>(heap->allocators.size(), [](std::size_t) { return true; }));
    rows.column("name", "Allocator", Format::Text, [heap](std::size_t i) { return nameOf(heap->allocators[i].name); });
    rows.column("version", "Version", Format::Text,
                [heap](std::size_t i) { return Cell::ifAny(heap->allocators[i].version); });
    rows.column(
        "depth", "Depth", Format::Text, [heap](std::size_t i) { return nameOf(heap->allocators[i].depth); },
        "How far fragscope sees into it");
    addSumColumns(rows, [heap](std::size_t i) { return std::pair(&heap->allocators[i], heap->sumsOf(i)); });
    rows.column(
        "direct_bytes", "Mapped directly", Format::Size,
        [heap](std::size_t i) {
            const auto direct = std::ranges::find_if(heap->arenas, [i](const Arena& arena) {
                return arena.allocator == i && arena.role == ArenaRole::Direct;
            });
            return direct == heap->arenas.end() ? Cell() : Cell(direct->sums.held);
        },
        "Large blocks that have a mapping each, and belong to no arena");
    rows.column(
        "reason", "Note", Format::Text, [heap](std::size_t i) { return Cell::ifAny(heap->allocators[i].reason); },
        "Why fragscope saw less than it usually does");
    rows.table.identity = rows.byRow([heap](std::size_t i) { return indexOf(heap->allocators[i].name); });
    rows.table.ranges = rows.byRow([heap](std::size_t i) {
        std::vector<Range> ranges;
        for (const HeapSpan& span : heap->spans) {
            ranges.push_back(heap->arenas[span.arena].allocator == i ? span.range : Range());
        }
        return ranges;
    });
    rows.table.brief = {"name",       "version",          "held_bytes",   "resident_bytes",
                        "live_bytes", "returnable_bytes", "pinned_bytes", "direct_bytes"};
    return rows.table;
}

Table arenaTable(const HeapPtr& heap) {
    auto indexes = indexesWhere<std::size_t>(heap->arenas.size(),
                                             [&](std::size_t i) { return heap->arenas[i].role != ArenaRole::Direct; });
    std::ranges::stable_sort(indexes, std::greater(), [&](std::size_t i) { return heap->arenas[i].sums.held; });
    TableBuilder<std::size_t> rows("arenas", "Arenas", std::move(indexes));
    rows.column("allocator", "Allocator", Format::Text,
                [heap](std::size_t i) { return nameOf(heap->allocators[heap->arenas[i].allocator].name); });
    rows.column("role", "Arena", Format::Text, [heap](std::size_t i) { return nameOf(heap->arenas[i].role); });
    rows.column(
        "start", "Start", Format::Hex, [heap](std::size_t i) { return heap->arenas[i].start; },
        "Where the allocator keeps the arena's state");
    addSumColumns(rows, [heap](std::size_t i) {
        return std::pair(&heap->allocators[heap->arenas[i].allocator], heap->arenas[i].sums);
    });
    rows.table.identity = rows.byRow([heap](std::size_t i) { return heap->arenas[i].start; });
    rows.table.ranges = rows.byRow([heap](std::size_t i) { return heap->rangesOf(i); });
    rows.table.brief = {"role",        "start", "held_bytes", "resident_bytes", "live_bytes", "returnable_bytes",
                        "pinned_bytes"};
    if (heap->allocators.size() > 1) {
        rows.table.brief.insert(rows.table.brief.begin(), "allocator");
    }
    rows.table.mostRowsInText = mostHeapRowsInText;
    return rows.table;
}

Table kindTable(const HeapPtr& heap, KindOrder order) {
    return order == KindOrder::ByUse
               ? tableOfKinds(heap, "kinds", "What is in use", &BlockKind::all, &BlockSums::live)
               : tableOfKinds(heap, "pinning_kinds", "What pins the free memory", &BlockKind::all, &BlockSums::pinned);
}

Table leakTable(const HeapPtr& heap) {
    return tableOfKinds(heap, "leaks", "What nothing points to", &BlockKind::leaked, &BlockSums::live);
}

Table liveSizeTable(const Heap& heap) {
    return sizeTable("histogram", "Blocks in use, by size", "Blocks", heap.liveSizes);
}

Table holeSizeTable(const Heap& heap) {
    return sizeTable("holes", "Holes, by size", "Holes", heap.holeSizes);
}

Table pinningBlockTable(const HeapPtr& heap) {
    TableBuilder<PinningBlock> rows("pins", "Blocks that pin the most", {heap, &heap->pins});
    rows.column("pinned_bytes", "Pins", Format::Size, &PinningBlock::pinned,
                "The free memory that shares a page with the block");
    addBlockColumns(rows, heap, std::identity());
    rows.table.mostRowsInText = mostHeapRowsInText / 2;
    return rows.table;
}

Table breakTable(const Heap& heap) {
    TableBuilder<HeapBreak> rows("breaks", "Where the heap is corrupt", heap.breaks);
    rows.column("address", "Address", Format::Hex, &HeapBreak::address);
    rows.column(
        "place", "In", Format::Text, [](const HeapBreak& each) { return nameOf(each.place); },
        "The chain of block headers, or one of the allocator's lists");
    rows.table.mostRowsInText = mostHeapRowsInText;
    return rows.table;
}

Table liveBlockTable(const HeapPtr& heap, bool onlyLeaked) {
    std::vector<std::size_t> indexes;
    for (auto cursor = heap->blocks->begin(); !cursor.atEnd(); cursor.next()) {
        if (onlyLeaked ? cursor->state == BlockState::Leaked : isLive(cursor->state)) {
            indexes.push_back(cursor.index());
        }
    }
    TableBuilder<std::size_t> rows("blocks", onlyLeaked ? "Blocks that nothing points to" : "Blocks in use",
                                   std::move(indexes));
    addBlockColumns(rows, heap, [heap](std::size_t index) { return *heap->blocks->atIndex(index); });
    return rows.table;
}

} // namespace fragscope

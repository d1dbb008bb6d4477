#include "engine/store/database/heap_tables.h"

#include "engine/store/database/schema.h"
#include "engine/store/database/varint.h"
#include "engine/store/reader/capture_loader.h"

#include <limits>

namespace fragscope {
namespace {

// A run is one number: its bytes in use, then two bits for its use, and a bit that is set if it is longer than a page
// or does not follow the run before. In that case two more numbers follow: the pages skipped, and its own.
constexpr int runFlagBits = 3;

std::string encodeRuns(std::span<const HeapRun> runs) {
    std::string bytes;
    Address end = 0;
    for (const HeapRun& run : runs) {
        const bool isPlaced = run.start != end || run.pageCount != 1;
        varint::append(bytes, Bytes{run.live} << runFlagBits | indexOf(run.use) << 1 | (isPlaced ? 1 : 0));
        if (isPlaced) {
            varint::append(bytes, (run.start - end) / heapPageSize);
            varint::append(bytes, run.pageCount);
        }
        end = run.range().end;
    }
    return bytes;
}

class HeapLoader {
public:
    HeapLoader(const sql::Database& database, std::size_t number) : database_(database), number_(number) {}

    StoredHeap load(const std::function<std::string(std::uint64_t)>& textOf) && {
        auto row = select("has_pages, is_estimate, was_busy, unread_root_bytes, knows_registers, runs, spread_bytes",
                          "heaps", "number");
        require(row.step());
        const bool hasPages = row.next<bool>();
        heap_.isEstimate = row.next<bool>();
        heap_.wasBusy = row.next<bool>();
        const auto unreadRoots = row.nextOptional();
        if (const bool knowsRegisters = row.next<bool>(); unreadRoots) {
            heap_.leaks = {knowsRegisters, *unreadRoots};
        }
        decodeRuns(row.nextText());
        heap_.spread = row.next();
        require(heap_.spread <= highestCeiling);
        loadArenas();
        loadKinds(textOf);
        loadSizes();
        for (auto rows = select("address, place", "heap_breaks", "address"); rows.step();) {
            heap_.breaks.push_back({rows.next(), requiredEnum<BreakPlace>(rows.nextText())});
        }
        return {std::move(heap_), hasPages};
    }

private:
    void require(bool holds) const {
        if (!holds) {
            throw Damage(fmt::format("the heap of capture {} does not fit together", number_));
        }
    }

    sql::Statement select(std::string_view columns, std::string_view table, std::string_view order = "position") const {
        auto rows =
            database_.prepare(fmt::format("SELECT {} FROM {} WHERE number = ? ORDER BY {}", columns, table, order));
        rows.with(number_);
        return rows;
    }

    Range rangeFrom(sql::Statement& row) const {
        const Address start = row.next();
        const Bytes size = row.next();
        require(start < highestCeiling && size <= highestCeiling - start);
        return {start, start + size};
    }

    void decodeRuns(std::string_view bytes) {
        for (Address end = 0; !bytes.empty(); end = heap_.runs.back().range().end) {
            const std::uint64_t first = varint::take(bytes);
            const std::uint64_t skipped = first % 2 == 1 ? varint::take(bytes) : 0;
            const std::uint64_t count = first % 2 == 1 ? varint::take(bytes) : 1;
            require(first >> runFlagBits <= heapPageSize && end < highestCeiling &&
                    skipped < highestCeiling / heapPageSize && count > 0 && std::in_range<std::uint32_t>(count));
            heap_.runs.push_back({end + skipped * heapPageSize, static_cast<std::uint32_t>(count),
                                  static_cast<std::uint16_t>(first >> runFlagBits),
                                  static_cast<PageUse>(first >> 1 & 3)});
        }
    }

    // A braced list is evaluated left to right, which matches the order of the columns.
    void loadArenas() {
        for (auto rows = select("name, version, depth, header_bytes, " + columnSince(database_, 8, "reason"),
                                "heap_allocators");
             rows.step();) {
            heap_.allocators.push_back({requiredEnum<AllocatorName>(rows.nextText()), rows.nextText(),
                                        requiredEnum<HeapDepth>(rows.nextText()), rows.next(), rows.nextText()});
        }
        for (auto rows = select("allocator, role, start, held_bytes, live_bytes, unread_bytes, cached_bytes, "
                                "block_count, resident_bytes, returnable_bytes, pinned_bytes",
                                "heap_arenas");
             rows.step();) {
            const Arena arena{rows.next<std::size_t>(),
                              requiredEnum<ArenaRole>(rows.nextText()),
                              rows.next(),
                              {rows.next(), rows.next(), rows.next(), rows.next(), rows.next(), rows.nextOptional(),
                               rows.nextOptional(), rows.nextOptional()}};
            const HeapSums& sums = arena.sums;
            require(arena.allocator < heap_.allocators.size() && sums.held <= highestCeiling &&
                    sums.live <= sums.held && sums.unread <= sums.held - sums.live);
            heap_.arenas.push_back(arena);
        }
        for (auto rows = select("start, size, arena", "heap_spans", "start"); rows.step();) {
            const HeapSpan span{rangeFrom(rows), rows.next<std::size_t>()};
            require(span.arena < heap_.arenas.size() &&
                    (heap_.spans.empty() || heap_.spans.back().range.end <= span.range.start));
            heap_.spans.push_back(span);
        }
    }

    void loadKinds(const std::function<std::string(std::uint64_t)>& textOf) {
        for (auto rows = select("basis, class_id, least_size, size_limit, block_count, live_bytes, pinned_bytes, "
                                "leaked_count, leaked_bytes, leaked_pinned_bytes, " +
                                    columnSince(database_, 8, "allocator"),
                                "heap_kinds");
             rows.step();) {
            const auto basis = requiredEnum<KindBasis>(rows.nextText());
            const std::uint64_t name = rows.next();
            require(heap_.kinds.size() <= std::numeric_limits<KindId>::max());
            heap_.kinds.push_back({basis,
                                   name == 0 ? "" : textOf(name),
                                   {rows.next(), rows.next()},
                                   {rows.next(), rows.next(), rows.next()},
                                   {rows.next(), rows.next(), rows.next()},
                                   rows.nextOptional<std::size_t>().value_or(0)});
            require(heap_.kinds.back().allocator < heap_.allocators.size());
        }
        for (auto rows = select("start, size, kind, pinned_bytes", "heap_pins"); rows.step();) {
            const PinningBlock pin{rangeFrom(rows), rows.next<KindId>(), rows.next()};
            require(pin.kind < heap_.kinds.size());
            heap_.pins.push_back(pin);
        }
    }

    void loadSizes() {
        for (auto rows = select("position, block_count, live_bytes, hole_count, hole_bytes", "heap_sizes");
             rows.step();) {
            const std::size_t index = rows.next();
            require(index < heapSizeClassCount);
            for (SizeClass* const sizes : {&heap_.liveSizes[index], &heap_.holeSizes[index]}) {
                *sizes = {sizes->from, rows.next<std::size_t>(), rows.next()};
            }
        }
    }

    const sql::Database& database_;
    std::size_t number_;
    Heap heap_;
};

} // namespace

void writeHeap(sql::Database& database, std::size_t number, const Capture& capture,
               const std::function<std::int64_t(std::string_view)>& idOf) {
    const Heap& heap = *capture.heap();
    const std::string runs = encodeRuns(heap.runs);
    database.inserter("heaps", 8)
        .with(number, capture.pages() != nullptr, heap.isEstimate, heap.wasBusy,
              heap.leaks ? std::optional(heap.leaks->unreadRoots) : std::nullopt,
              heap.leaks && heap.leaks->knowsRegisters, sql::Blob{runs}, heap.spread)
        .step();
    for (std::size_t i = 0; const auto& [name, version, depth, headerSize, reason] : heap.allocators) {
        database.inserter("heap_allocators", 7)
            .with(number, i++, nameOf(name), version, nameOf(depth), headerSize, reason)
            .step();
    }
    for (std::size_t i = 0; const auto& [allocator, role, start, sums] : heap.arenas) {
        database.inserter("heap_arenas", 13)
            .with(number, i++, allocator, nameOf(role), start, sums.held, sums.live, sums.unread, sums.cached,
                  sums.blockCount, sums.resident, sums.returnable, sums.pinned)
            .step();
    }
    for (const auto& [range, arena] : heap.spans) {
        database.inserter("heap_spans", 4).with(number, range.start, range.size(), arena).step();
    }
    for (std::size_t i = 0; const auto& [basis, className, sizes, all, leaked, allocator] : heap.kinds) {
        database.inserter("heap_kinds", 13)
            .with(number, i++, nameOf(basis), idOf(className), sizes.start, sizes.end, all.count, all.live, all.pinned,
                  leaked.count, leaked.live, leaked.pinned, allocator)
            .step();
    }
    for (std::size_t i = 0; i < heapSizeClassCount; ++i) {
        database.inserter("heap_sizes", 6)
            .with(number, i, heap.liveSizes[i].count, heap.liveSizes[i].total, heap.holeSizes[i].count,
                  heap.holeSizes[i].total)
            .step();
    }
    for (std::size_t i = 0; const auto& [range, kind, pinned] : heap.pins) {
        database.inserter("heap_pins", 6).with(number, i++, range.start, range.size(), kind, pinned).step();
    }
    for (const auto& [address, place] : heap.breaks) {
        database.inserter("heap_breaks", 3).with(number, address, nameOf(place)).step();
    }
}

StoredHeap loadHeap(const sql::Database& database, std::size_t number,
                    const std::function<std::string(std::uint64_t)>& textOf) {
    return HeapLoader(database, number).load(textOf);
}

} // namespace fragscope

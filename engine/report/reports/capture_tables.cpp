#include "engine/report/reports/capture_tables.h"

#include "engine/analysis/usage/groups.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/report/reports/totals_columns.h"

namespace fragscope {
namespace {

/// Unknown space may hold any type, so a type that was not seen gets blank cells and not zeros. The row for unknown
/// space keeps only its sizes and block count.
void blankWhatIsUnknown(TableBuilder<TypeSummary>& rows) {
    for (Column& column : std::span(rows.table.columns).subspan(1)) {
        const bool isExtent = column.key == "size" || column.key == "block_count" || column.key == "largest_bytes";
        column.cell = [types = rows.items(), isExtent, cell = column.cell](std::size_t row) {
            const TypeSummary& type = (*types)[row];
            return type.totals.size == 0 || (type.type == Type::Unknown && !isExtent) ? Cell() : cell(row);
        };
    }
}

} // namespace

Table typeTable(const CapturePtr& capture, const Summary& summary) {
    using Item = const TypeSummary&;
    TableBuilder<TypeSummary> rows("types", "By type", summary.types);
    rows.column("type", "Type", Format::Text, [](Item t) { return nameOf(t.type); });
    addTotalsColumns(rows, &TypeSummary::totals);
    rows.table.columns.back().help += ". For free and unusable, the free blocks that have some such space; one free "
                                      "block can count in both";
    rows.column("largest_bytes", "Largest", Format::Size, &TypeSummary::largest,
                "The largest allocation, or usable free block");
    addSharingColumns(rows, &TypeSummary::totals);
    // Where the pages are known, what is the process's own says more than what could become so.
    const bool knowsUnique = summary.readings[Gauge::Unique] && capture->hasCounters();
    rows.table.brief = {"type",
                        "size",
                        "committed_bytes",
                        knowsUnique ? "resident_bytes" : "private_committed_bytes",
                        knowsUnique ? "unique_bytes" : "resident_bytes",
                        "block_count",
                        "largest_bytes"};
    if (!summary.figures.knowsLayout()) {
        blankWhatIsUnknown(rows);
    }
    rows.table.type = rows.byRow(&TypeSummary::type);
    rows.table.identity = rows.byRow([](Item t) { return indexOf(t.type); });
    rows.table.ranges = rows.byRow([capture](Item t) { return rangesOfType(*capture, t.type); });
    rows.table.rowAt = [capture](Address address) { return indexOf(typeOf(capture->regionHolding(address))); };
    return rows.table;
}

Table withTypeChanges(Table types, const Summary& before, const Summary& after) {
    const bool isKnown = before.figures.knowsLayout() && after.figures.knowsLayout();
    const auto add = [&](const char* figure, const char* key, auto Totals::* member) {
        const auto change = [=, was = before.types, is = after.types](std::size_t row) {
            const std::optional<Bytes> a = isKnown ? std::optional(was[row].totals.*member) : std::nullopt;
            const std::optional<Bytes> b = isKnown ? std::optional(is[row].totals.*member) : std::nullopt;
            return a && b ? Cell(static_cast<std::int64_t>(*b - *a)) : Cell();
        };
        types.columns.push_back({key, "Change", Format::SizeChange, change, "From A to B"});
        types.brief.insert(types.brief.end(), {figure, key});
    };
    types.brief = {"type"};
    add("size", "delta_bytes", &Totals::size);
    add("resident_bytes", "resident_delta_bytes", &Totals::resident);
    add("committed_bytes", "committed_delta_bytes", &Totals::committed);
    return types;
}

Table moduleTable(const CapturePtr& capture) {
    using Item = const Module&;
    TableBuilder<Module> rows("modules", "Modules", {capture, &capture->modules()});
    rows.column("name", "Name", Format::Text,
                [capture](Item m) { return fileName(capture->text(m.path), capture->process().os); });
    rows.column("path", "Path", Format::Path, [capture](Item m) { return capture->text(m.path); });
    rows.column("start", "Start", Format::Hex, [](Item m) { return m.range.start; });
    rows.column("end", "End", Format::Hex, [](Item m) { return m.range.end; });
    addTotalsColumns(rows, [capture](Item m) {
        Totals totals = totalsOf(*capture, capture->regionsIn(m.range));
        totals.size = m.range.size();
        return totals;
    });
    const auto text = [capture](StringId Module::* field) {
        return [capture, field](Item m) { return Cell::ifAny(capture->text(m.*field)); };
    };
    rows.column("version", "Version", Format::Text, text(&Module::version));
    rows.column("company", "Company", Format::Text, text(&Module::company));
    rows.column("description", "Description", Format::Text, text(&Module::description));
    rows.column("preferred_base", "Preferred base", Format::Hex, &Module::preferredBase,
                "Where its file asks to be loaded");
    rows.column("aslr", "ASLR", Format::Text, &Module::aslr, "Whether it asks for a random base");
    rows.column("is_system", "System", Format::Text, &Module::isSystem,
                "Whether it is in one of the system's own folders");
    rows.column("build_id", "Build id", Format::Text, text(&Module::buildId),
                "The ELF build id, or the signature and age of the PDB");
    addSharingColumns(rows, [capture](Item m) { return totalsOf(*capture, capture->regionsIn(m.range)); });
    rows.locateBy(&Module::range);
    rows.table.brief = {"start", "size", "resident_bytes", "name", "path"};
    if (capture->traits().loadsPeImages) {
        rows.table.brief.insert(rows.table.brief.end() - 1, {"version", "company"});
    }
    rows.table.addressDigits = addressDigits(capture->limits().space());
    rows.table.type = [](std::size_t) { return Type::Image; };
    rows.table.rowAt = [capture](Address address) -> std::optional<std::size_t> {
        const Module* const module = capture->moduleAt(address);
        return module ? std::optional(module - capture->modules().data()) : std::nullopt;
    };
    return rows.table;
}

Table freeBlockTable(const CapturePtr& capture, std::vector<FreeBlock> blocks) {
    using Item = const FreeBlock&;
    TableBuilder<FreeBlock> rows("free_blocks", "Free blocks", std::move(blocks));
    const auto nameAt = [capture](Address address) {
        const bool inside = capture->limits().space().contains(address);
        return inside ? Cell(blockName(*capture, capture->regionHolding(address))) : Cell();
    };
    rows.rangeColumns(&FreeBlock::range);
    rows.column(
        "usable_bytes", "Usable", Format::Size, [](Item b) { return b.usable.size(); },
        "The largest request that the system would place in this block");
    rows.column(
        "below", "Starts after", Format::Text, [nameAt](Item b) { return nameAt(b.range.start - 1); },
        "The allocation just below it");
    rows.column(
        "above", "Ends at", Format::Text, [nameAt](Item b) { return nameAt(b.range.end); },
        "The allocation just above it");
    rows.locateBy(&FreeBlock::range);
    rows.table.addressDigits = addressDigits(capture->limits().space());
    rows.table.type = [](std::size_t) { return Type::Free; };
    rows.findBy(&FreeBlock::range);
    return rows.table;
}

} // namespace fragscope

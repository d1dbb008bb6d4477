#include "engine/report/reports/region_tables.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/report/reports/totals_columns.h"
#include "engine/report/table/table_builder.h"

namespace fragscope {
namespace {

Cell protectionCell(std::optional<Protection> protection) {
    return protection ? Cell(formatProtection(*protection)) : Cell();
}

std::string counterTitle(Counter counter) {
    const std::string_view name = nameOf(counter);
    return capitalized(replaced(name.substr(0, name.rfind('_')), "_", " "));
}

struct AllocationRow {
    RegionSpan span;
    /// The row of the allocation's first region, or 0 if it has only one region.
    std::size_t firstChild = 0;
    bool isChild = false;
};

/// The allocations, then the children of each in turn.
std::vector<AllocationRow> allocationRows(const std::vector<RegionSpan>& allocations) {
    std::vector<AllocationRow> rows;
    std::ranges::transform(allocations, std::back_inserter(rows), [](RegionSpan span) { return AllocationRow{span}; });
    for (std::size_t parent = 0; parent < allocations.size(); ++parent) {
        if (const RegionSpan span = allocations[parent]; span.size() > 1) {
            rows[parent].firstChild = rows.size();
            for (std::size_t i = span.first; i < span.last; ++i) {
                rows.push_back({.span = {i, i + 1}, .isChild = true});
            }
        }
    }
    return rows;
}

/// The protection of the committed regions, or "mixed" if they differ. If none is committed, that of the first region.
Cell commonProtection(const Capture& capture, RegionSpan span) {
    const auto protection = capture.regions()[mainRegionOf(capture, span)].protection;
    const auto differs = [=](const Region& r) { return r.state == State::Committed && r.protection != protection; };
    return std::ranges::any_of(std::span(capture.regions()).subspan(span.first, span.size()), differs)
               ? Cell("mixed")
               : protectionCell(protection);
}

} // namespace

Table regionTable(const CapturePtr& capture) {
    using Item = const Region&;
    TableBuilder<Region> rows("regions", "Regions", {capture, &capture->regions()});
    const auto text = [capture](StringId Region::* field) {
        return [capture, field](Item r) { return Cell::ifAny(capture->text(r.*field)); };
    };
    rows.rangeColumns(&Region::range);
    rows.column("state", "State", Format::Text, [](Item r) { return nameOf(r.state); });
    rows.column("kind", "Kind", Format::Text, [](Item r) { return nameOf(r.kind); });
    rows.column("role", "Role", Format::Text, [](Item r) { return nameOf(r.role); });
    rows.column("type", "Type", Format::Text, [](Item r) { return nameOf(typeOf(r)); });
    rows.column("protection", "Access", Format::Text, [](Item r) { return protectionCell(r.protection); });
    rows.column("allocation_base", "Allocation", Format::Hex,
                [](Item r) { return r.isFree() ? Cell() : r.allocationBase; });
    rows.column("allocation_protection", "First access", Format::Text,
                [](Item r) { return protectionCell(r.allocationProtection); });
    rows.column("owner", "Owner", Format::Path, text(&Region::owner));
    rows.column("filename", "File", Format::Path,
                [owner = text(&Region::owner)](Item r) { return r.ownerIsFile ? owner(r) : Cell(); });
    rows.column("file_offset", "Offset", Format::Number, [hasOffsets = capture->traits().givesFileOffsets](Item r) {
        return r.ownerIsFile && hasOffsets ? Cell(r.fileOffset) : Cell();
    });
    rows.column("section", "Section", Format::Text, text(&Region::section));
    rows.column("label", "Label", Format::Text,
                [capture](Item r) { return Cell::ifAny(capture->text(r.label) + (r.isGuess() ? "?" : "")); });

    rows.column("thread_id", "Thread", Format::Number, [](Item r) { return r.threadId == 0 ? Cell() : r.threadId; });
    rows.column("is_shared", "Is shared", Format::Text, [](Item r) -> bool { return r.shared; });
    const auto addCounter = [&](std::string_view key, std::string title, Counter counter) {
        rows.table.columns.push_back({std::string(key), std::move(title), Format::Size,
                                      [capture, counter](std::size_t row) { return capture->counter(row, counter); }});
    };
    for (const Counter counter : allOf<Counter>()) {
        // Scripts may read CSV by position, so later columns go after this one.
        if (counter == Counter::Proportional) {
            rows.column("evidence", "Guessed from", Format::Text, text(&Region::evidence));
        }
        addCounter(nameOf(counter), counterTitle(counter), counter);
    }
    addCounter("unique_bytes", "Unique", Counter::Private);
    rows.column("thread_name", "Thread name", Format::Text, [capture](Item r) {
        const auto [kind, name] = capture->meaningOf(r.label);
        return kind == LabelKind::NamedStack ? Cell(capture->text(name)) : Cell();
    });
    rows.table.brief = {"start",          "end",     "size",  "state", "type", "protection",
                        "resident_bytes", "section", "label", "owner"};
    rows.table.addressDigits = addressDigits(capture->limits().space());
    return rows.table;
}

Table allocationTable(const CapturePtr& capture) {
    using Item = const AllocationRow&;
    const std::vector<RegionSpan> allocations = allocationsOf(*capture);
    TableBuilder<AllocationRow> rows("allocations", "Allocations", allocationRows(allocations));
    const auto main = [capture](Item a) -> const Region& { return capture->regions()[mainRegionOf(*capture, a.span)]; };
    const auto range = [capture](Item a) { return capture->rangeOf(a.span); };

    rows.column("name", "Name", Format::Text, [capture, main](Item a) {
        const Region& region = main(a);
        return a.isChild && region.section != StringId::None ? capture->text(region.section)
                                                             : blockName(*capture, region);
    });
    rows.column("start", "Start", Format::Hex, [range](Item a) { return range(a).start; });
    rows.column("end", "End", Format::Hex, [range](Item a) { return range(a).end; });
    rows.column("type", "Type", Format::Text, [main](Item a) { return nameOf(typeOf(main(a))); });
    rows.column(
        "protection", "Access", Format::Text, [capture](Item a) { return commonProtection(*capture, a.span); },
        "Read, write, execute");
    addTotalsColumns(rows, [capture](Item a) { return totalsOf(*capture, a.span); });
    rows.column("owner", "Owner", Format::Path,
                [capture, main](Item a) { return Cell::ifAny(capture->text(main(a).owner)); });

    rows.column(
        "evidence", "Guessed from", Format::Text,
        [capture, main](Item a) { return Cell::ifAny(capture->text(main(a).evidence)); },
        "The evidence for a guessed name, which ends in a question mark");
    addSharingColumns(rows, [capture](Item a) { return totalsOf(*capture, a.span); });
    Column& unique = rows.table.columns[rows.table.columnIndex("unique_bytes").value_or(0)];
    unique.title = "Private";
    rows.column(
        "shared_bytes", "Shared", Format::Size,
        [capture](Item a) {
            const Totals totals = totalsOf(*capture, a.span);
            return totals.resident && totals.unique ? Cell(remainderOf(*totals.resident, *totals.unique)) : Cell();
        },
        "Resident, and mapped by other processes too");
    rows.locateBy(range);
    Table& table = rows.table;
    table.rowCount = allocations.size();
    table.addressDigits = addressDigits(capture->limits().space());
    // A first child starts at the same address as its parent. The top bit, which no address uses, tells them apart.
    table.identity = rows.byRow([range](Item a) { return range(a).start | (a.isChild ? Address{1} << 63 : 0); });
    table.type = rows.byRow([main](Item a) { return typeOf(main(a)); });
    table.children = rows.byRow([](Item a) { return RowSpan{a.firstChild, a.firstChild == 0 ? 0 : a.span.size()}; });
    table.rowAt = [capture, items = rows.items(), count = table.rowCount](Address address) {
        const auto parents = std::span(*items).first(count);
        return std::ranges::upper_bound(parents, capture->regionAt(address), {}, [](Item a) { return a.span.last; }) -
               parents.begin();
    };
    return table;
}

} // namespace fragscope

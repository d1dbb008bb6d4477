#include "engine/report/reports/fit_report.h"

#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/report/table/table_builder.h"

namespace fragscope {
namespace {

Cell preferredBaseOf(const Blocker& blocker) {
    return blocker.unit.module ? Cell(blocker.unit.module->preferredBase) : Cell();
}

Cell isAtPreferredBase(const Blocker& blocker) {
    const Cell preferred = preferredBaseOf(blocker);
    return preferred.isNull() ? Cell() : Cell(preferred == Cell(blocker.unit.range.start));
}

Table allowanceTable(const Fit& fit) {
    using Item = const Allowance&;
    TableBuilder<Allowance> rows("allowances", "What each limit allows", fit.allowances);
    rows.column("limit", "Limit", Format::Text, [](Item a) { return nameOf(a.limit); });
    rows.column("largest_bytes", "Largest", Format::Size, &Allowance::largest);
    rows.column("passes", "Passes", Format::Text, [size = fit.request.size](Item a) { return a.largest >= size; });
    return rows.table;
}

Table placeTable(const Capture& capture, std::vector<Range> places) {
    TableBuilder<Range> rows("places", "Free blocks with room for it", std::move(places));
    rows.rangeColumns(std::identity());
    rows.table.addressDigits = addressDigits(capture.limits().space());
    rows.table.mostRowsInText = 10;
    return rows.table;
}

} // namespace

Table blockerTable(const CapturePtr& capture, std::vector<Blocker> blockers) {
    using Item = const Blocker&;
    const bool hasModule = std::ranges::any_of(blockers, [](Item b) { return b.unit.module != nullptr; });
    TableBuilder<Blocker> rows("blockers", "Blockers", std::move(blockers));
    const auto region = [capture](Item b) -> const Region& { return capture->regions()[b.unit.region]; };
    const auto range = [](Item b) { return b.unit.range; };
    rows.column("name", "Name", Format::Text, [capture, region](Item b) { return blockName(*capture, region(b)); });
    rows.column("owner", "Owner", Format::Path, [capture, region](Item b) { return ownerGroup(*capture, region(b)); });
    rows.column("type", "Type", Format::Text, [region](Item b) { return nameOf(typeOf(region(b))); });
    rows.rangeColumns([](Item b) { return b.unit.range; });
    rows.column(
        "block_if_moved_bytes", "Would open", Format::Size, [](Item b) { return b.opened.size(); },
        "The usable free block that moving only this allocation would create");
    rows.column("preferred_base", "Preferred base", Format::Hex, preferredBaseOf,
                "Where a DLL's file asks to be loaded");
    rows.column("at_preferred_base", "At preferred base", Format::Text, isAtPreferredBase);
    rows.column("suggested_base", "Suggested base", Format::Hex, &Blocker::suggestedBase,
                "For a module, a free place that is out of the way");
    rows.locateBy(range);
    rows.findBy(range);
    Table& table = rows.table;
    table.brief = {"block_if_moved_bytes", "start", "size", "name"};
    if (hasModule && capture->traits().loadsPeImages) {
        table.brief.emplace_back("at_preferred_base");
    }
    if (hasModule) {
        table.brief.emplace_back("suggested_base");
    }
    table.addressDigits = addressDigits(capture->limits().space());
    table.mostRowsInText = 20;
    table.type = rows.byRow([region](Item b) { return typeOf(region(b)); });
    return table;
}

Report fitReport(const CapturePtr& capture, const Fit& fit) {
    Table inTheWay = blockerTable(capture, fit.inTheWay);
    inTheWay.key = "in_the_way";
    inTheWay.title = "In the way";
    std::erase(inTheWay.brief, "block_if_moved_bytes");
    const std::string answer = describe(*capture, fit);
    return {.heading = answer,
            .fields = {{"fits", "", Format::Text, !fit.limit},
                       {"limit", "", Format::Text, fit.limit ? Cell(nameOf(*fit.limit)) : Cell()},
                       {"largest_bytes", "", Format::Size, fit.largest},
                       {"block_if_moved_bytes", "", Format::Size, fit.inTheWay.empty() ? Cell() : fit.opened.size()},
                       {"text", "", Format::Text, answer}},
            .tables = {std::move(inTheWay), allowanceTable(fit), placeTable(*capture, fit.places)},
            .assumptions = fit.assumptions};
}

} // namespace fragscope

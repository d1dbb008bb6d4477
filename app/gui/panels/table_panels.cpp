#include "app/gui/panels/table_panels.h"

#include "engine/report/reports/capture_tables.h"
#include "engine/report/reports/region_tables.h"
#include "engine/report/reports/summary_report.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>

#include <ranges>

namespace fragscope::gui {
namespace {

class TablePanel : public Panel {
public:
    using Maker = std::function<Table(const Scene&, const Scene::Side&)>;
    using Panel::Panel;

    TableWidget& add(TableStyle style, Maker make) {
        TableWidget* const table = makeTable(std::move(style));
        column().addWidget(table);
        tables_.emplace_back(table, std::move(make));
        return *table;
    }

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override {
        for (const auto& [table, make] : tables_) {
            table->load([make, scene, side] { return make(*scene, side); });
        }
    }

private:
    std::vector<std::pair<TableWidget*, Maker>> tables_;
};

using Side = const Scene::Side&;

Table typesOf(const Scene& scene, Side side) {
    const Table types = typeTable(side.capture, side.summary);
    return scene.diff ? withTypeChanges(types, scene.sides.front().summary, scene.sides.back().summary) : types;
}

/// A narrow panel drops the last columns, so those that the capture has values for come first.
Table regionsOf(const Scene& /*scene*/, Side side) {
    Table table = allocationTable(side.capture);
    if (!side.capture->hasCounters() || !side.summary.readings[Gauge::Unique]) {
        table.brief = {"name", "start", "protection", "size", "resident_bytes"};
    } else if (side.summary.readings.orZero(Gauge::Swapped) > 0) {
        table.brief = {"name",         "start",         "size",       "unique_bytes",
                       "shared_bytes", "swapped_bytes", "protection", "resident_bytes"};
    } else {
        table.brief = {"name",         "start",        "protection",    "size",
                       "unique_bytes", "shared_bytes", "swapped_bytes", "resident_bytes"};
    }
    return table;
}

/// There is room for two columns beside the name and size. Sources differ, so pick the first two that have values.
Table modulesOf(const Scene& /*scene*/, Side side) {
    constexpr std::size_t mostColumns = 4;
    Table table = moduleTable(side.capture);
    table.brief = {"name", "size"};
    for (const char* const key : {"version", "company", "resident_bytes", "start"}) {
        const auto& cell = table.columns[table.columnIndex(key).value_or(0)].cell;
        const auto isKnown = [&](std::size_t row) { return cell(row) != Cell(); };
        if (table.brief.size() < mostColumns &&
            std::ranges::any_of(std::views::iota(std::size_t{0}, table.rowCount), isKnown)) {
            table.brief.emplace_back(key);
        }
    }
    return table;
}

} // namespace

Panel* makeSummaryPanel(ViewState& viewState) {
    auto* const panel = new TablePanel(viewState);
    TableWidget& types =
        panel->add({.name = Panel::tr("Summary by type"), .stretch = "type", .bar = "committed_bytes"}, typesOf);
    TableWidget& facts = panel->add({.name = Panel::tr("Process and limits")},
                                    [contents = viewState.contents()](const Scene&, Side side) {
                                        return factTable(*side.capture, side.summary, contents);
                                    });
    // Both tables are short enough to need no filter.
    types.filterBox().hide();
    facts.filterBox().hide();
    types.setFixedHeight(types.view().verticalHeader()->defaultSectionSize() * static_cast<int>(enumCount<Type> + 1));
    return panel;
}

Panel* makeModulesPanel(ViewState& viewState) {
    auto* const panel = new TablePanel(viewState);
    panel->add({.name = Panel::tr("Modules"),
                .stretch = "name",
                .bar = "size",
                .sortBy = "size",
                .descending = true,
                .emptyText = Panel::tr("This capture has no modules.")},
               modulesOf);
    return panel;
}

Panel* makeRegionsPanel(ViewState& viewState) {
    auto* const panel = new TablePanel(viewState);
    panel->add({.name = Panel::tr("Regions"), .stretch = "name", .bar = "size", .sortBy = "start"}, regionsOf);
    return panel;
}

} // namespace fragscope::gui

#include "engine/query/result_table.h"

#include "engine/analysis/usage/groups.h"
#include "engine/base/units.h"

#include <fmt/format.h>

#include <map>

namespace fragscope {
namespace {

Format formatOf(const QueryResult& result, std::size_t index) {
    const auto& [name, declaredType] = result.columns[index];
    if (declaredType == addressType || name == "start" || name == "end" || name == "allocation_base") {
        return Format::Hex;
    }
    if (name == "size" || name.ends_with("_bytes")) {
        return Format::Size;
    }
    if (name == "owner" || name == "filename") {
        return Format::Path;
    }
    for (std::size_t i = index; i < result.cells.size(); i += result.columns.size()) {
        if (result.cells[i].text() != nullptr) {
            return Format::Text;
        }
    }
    return Format::Number;
}

/// The keys of a JSON object must differ, but the columns of a join need not. `copies` has every key that is taken.
std::string uniqueKey(std::map<std::string, int>& copies, const std::string& name) {
    std::string key = name;
    while (!copies.try_emplace(key, 1).second) {
        key = fmt::format("{}:{}", name, ++copies[name]);
    }
    return key;
}

/// Returns a function that reads a row's integer in column `key`. It gives nothing if there is no such column.
auto numbersIn(const Table& table, std::string_view key) {
    const auto index = table.columnIndex(key);
    return [cell = index ? table.columns[*index].cell : nullptr](std::size_t row) -> std::optional<Address> {
        const Cell value = cell ? cell(row) : Cell();
        return value.integer() ? std::optional(static_cast<Address>(*value.integer())) : std::nullopt;
    };
}

void locateByAddress(Table& table, const CapturePtr& capture) {
    table.ranges = [capture, starts = numbersIn(table, "start"), ends = numbersIn(table, "end"),
                    sizes = numbersIn(table, "size"),
                    bases = numbersIn(table, "allocation_base")](std::size_t row) -> std::vector<Range> {
        if (const auto start = starts(row)) {
            const Bytes size = sizes(row).value_or(capture->regionHolding(*start).range.end - *start);
            return {Range{*start, ends(row).value_or(*start + size)}.intersection(capture->limits().space())};
        }
        if (const auto base = bases(row)) {
            return {capture->allocationAt(*base)};
        }
        return {};
    };
}

void locateByOwner(Table& table, const Capture& capture, const Column& column) {
    const auto index = std::make_shared<OwnerIndex>();
    index->add(capture);
    const auto ownerAt = [cell = column.cell](std::size_t row) {
        const Cell owner = cell(row);
        return owner.text() ? *owner.text() : std::string();
    };
    table.identity = [ownerAt](std::size_t row) { return std::hash<std::string>()(ownerAt(row)); };
    table.ranges = [index, ownerAt](std::size_t row) { return index->rangesOf(ownerAt(row)); };
}

} // namespace

Table resultTable(const CapturePtr& capture, QueryResult result) {
    const auto shared = std::make_shared<const QueryResult>(std::move(result));
    const std::size_t width = shared->columns.size();
    Table table{.key = "rows",
                .title = "Rows",
                .rowCount = width == 0 ? 0 : shared->cells.size() / width,
                .addressDigits = addressDigits(capture->limits().space())};
    std::map<std::string, int> copies;
    for (std::size_t i = 0; i < width; ++i) {
        const std::string& name = shared->columns[i].name;
        table.columns.push_back({uniqueKey(copies, name), name, formatOf(*shared, i),
                                 [shared, width, i](std::size_t row) { return shared->cells[row * width + i]; }});
    }
    const auto owner = std::ranges::find(table.columns, Format::Path, &Column::format);
    if (table.columnIndex("start") || table.columnIndex("allocation_base")) {
        locateByAddress(table, capture);
    } else if (owner != table.columns.end()) {
        locateByOwner(table, *capture, *owner);
    }
    return table;
}

} // namespace fragscope

#include "engine/report/table/table.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/chrono.h>

#include <ctime>
#include <memory>
#include <mutex>
#include <numeric>
#include <unordered_set>

namespace fragscope {
namespace {

/// The start of the year 3000. A file may claim any time, but not every system can print it.
constexpr std::int64_t latestTime = 32'503'680'000'000;

std::time_t wholeSeconds(std::int64_t milliseconds) {
    return std::clamp<std::int64_t>(milliseconds, 0, latestTime) / 1000;
}

std::tm localTimeOf(std::time_t time) {
    // std::localtime has one result for all threads, and its reentrant form differs from system to system.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    return *std::localtime(&time);
}

std::string displayInteger(std::int64_t value, Format format, int addressDigits) {
    switch (format) {
    case Format::Count: return formatCount(value);
    case Format::Size: return value < 0 ? formatSizeChange(value) : formatSize(static_cast<Bytes>(value));
    case Format::SizeChange: return formatSizeChange(value);
    case Format::Hex: return formatAddress(static_cast<Address>(value), addressDigits);
    case Format::Time: return fmt::format("{:%F %T}", localTimeOf(wholeSeconds(value)));
    default: return std::to_string(value);
    }
}

} // namespace

std::string displayText(const Cell& cell, Format format, int addressDigits) {
    if (const std::string* const text = cell.text()) {
        return printable(format == Format::Path ? plainOwner(*text) : *text);
    }
    if (const std::int64_t* const integer = cell.integer()) {
        return displayInteger(*integer, format, addressDigits);
    }
    if (const auto* const real = std::get_if<double>(&cell.value())) {
        return format == Format::Share ? formatShare(*real) : fmt::format("{}", *real);
    }
    if (const auto* const flag = std::get_if<bool>(&cell.value())) {
        return *flag ? "yes" : "no";
    }
    return "-";
}

Cell exactValue(Cell cell, Format format) {
    const std::int64_t* const integer = cell.integer();
    if (integer && format == Format::Hex) {
        return formatAddress(static_cast<Address>(*integer));
    }
    if (integer && format == Format::Time) {
        return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(wholeSeconds(*integer)),
                           std::max<std::int64_t>(*integer, 0) % 1000);
    }
    return cell;
}

bool isNumeric(Format format) {
    return format != Format::Text && format != Format::Path && format != Format::Hex && format != Format::Time &&
           format != Format::Ranges && format != Format::Stack;
}

std::optional<std::size_t> Table::columnIndex(std::string_view columnKey) const {
    const auto found = std::ranges::find(columns, columnKey, &Column::key);
    return found == columns.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - columns.begin()));
}

std::vector<std::size_t> Table::briefColumns() const {
    std::vector<std::size_t> indexes(brief.empty() ? columns.size() : 0);
    std::iota(indexes.begin(), indexes.end(), 0);
    for (const std::string& columnKey : brief) {
        if (const auto index = columnIndex(columnKey)) {
            indexes.push_back(*index);
        }
    }
    return indexes;
}

RangeSet Table::rangesOf(std::span<const std::size_t> rows) const {
    std::vector<Range> all;
    std::unordered_set<std::uint64_t> seen;
    for (const std::size_t row : rows) {
        if (ranges && (!identity || seen.insert(identity(row)).second)) {
            std::ranges::copy(ranges(row), std::back_inserter(all));
        }
    }
    return RangeSet(std::move(all));
}

Table Table::extract(std::span<const std::size_t> columnIndexes, std::vector<std::size_t> rows) const {
    Table part{.key = key, .title = title, .rowCount = rows.size(), .addressDigits = addressDigits};
    const auto sharedRows = std::make_shared<const std::vector<std::size_t>>(std::move(rows));
    for (const std::size_t index : columnIndexes) {
        Column& column = part.columns.emplace_back(columns[index]);
        column.cell = [sharedRows, whole = columns[index].cell](std::size_t row) { return whole((*sharedRows)[row]); };
    }
    return part;
}

} // namespace fragscope

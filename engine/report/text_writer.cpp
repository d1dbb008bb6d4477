#include "engine/model/text.h"
#include "engine/report/writers.h"

#include <ostream>
#include <utility>

namespace fragscope {
namespace {

/// So that one very long name does not push every other row's columns away.
constexpr std::size_t widestPadding = 72;

std::size_t widthOf(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

struct Layout {
    std::size_t width = 0;
    bool alignRight = false;
};

void writeRow(std::ostream& out, std::span<const std::string> cells, std::span<const Layout> layouts) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::size_t padding = layouts[i].width - std::min(layouts[i].width, widthOf(cells[i]));
        line.append((i > 0 ? 2 : 0) + (layouts[i].alignRight ? padding : 0), ' ');
        line += cells[i];
        line.append(layouts[i].alignRight || i + 1 == cells.size() ? 0 : padding, ' ');
    }
    out << line << '\n';
}

/// `cells` holds whole rows, one after another.
void writeGrid(std::ostream& out, std::span<const std::string> cells, std::vector<Layout> layouts) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
        std::size_t& width = layouts[i % layouts.size()].width;
        width = std::min(std::max(width, widthOf(cells[i])), widestPadding);
    }
    for (; !cells.empty(); cells = cells.subspan(layouts.size())) {
        writeRow(out, cells.first(layouts.size()), layouts);
    }
}

} // namespace

void writeText(std::ostream& out, const Table& table) {
    const std::vector<std::size_t> shown = table.briefColumns();
    std::vector<Layout> layouts;
    std::vector<std::string> cells;
    cells.reserve(shown.size() * (table.rowCount + 1));
    for (const std::size_t index : shown) {
        layouts.push_back({.alignRight = isNumeric(table.columns[index].format)});
        cells.push_back(printable(table.columns[index].title));
    }
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        for (const std::size_t index : shown) {
            const Column& column = table.columns[index];
            cells.push_back(displayText(column.cell(row), column.format, table.addressDigits));
        }
    }
    writeGrid(out, cells, std::move(layouts));
}

void writeText(std::ostream& out, const Report& report) {
    const char* separator = "";
    const auto startParagraph = [&] { out << std::exchange(separator, "\n"); };
    if (!report.heading.empty()) {
        startParagraph();
        out << printable(report.heading) << '\n';
    }
    std::vector<std::string> cells;
    for (const Field& field : report.fields) {
        if (!field.title.empty()) {
            cells.insert(cells.end(), {field.title, displayText(field.value, field.format)});
        }
    }
    if (!cells.empty()) {
        startParagraph();
        writeGrid(out, cells, {{}, {.alignRight = true}});
    }
    const bool titled = report.tables.size() > 1;
    for (const Table& table : report.tables) {
        if (table.rowCount > 0 || !titled) {
            startParagraph();
            out << (titled ? table.title + '\n' : "");
            writeText(out, table);
        }
    }
}

} // namespace fragscope

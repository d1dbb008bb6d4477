#include "engine/base/text.h"
#include "engine/report/writers/writers.h"

#include <ostream>

namespace fragscope {
namespace {

std::string inertText(std::string_view bytes, char separator) {
    std::string text = printable(bytes);
    if (const std::string_view start = trimmed(text);
        !start.empty() && std::string_view("=+-@").find(start[0]) != std::string_view::npos) {
        text.insert(0, 1, '\'');
    }
    // Spreadsheets in some locales split at semicolons.
    if (text.find_first_of(std::string{'"', ';', separator}) == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char c : text) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return quoted + '"';
}

template <typename Heading, typename Value>
void writeSeparated(std::ostream& out, const Table& table, char separator, std::string_view lineEnd, Heading heading,
                    Value value) {
    const auto writeLine = [&](const auto& textOf) {
        std::string line;
        for (const Column& column : table.columns) {
            line += textOf(column);
            line += separator;
        }
        out << std::string_view(line).substr(0, line.size() - 1) << lineEnd;
    };
    writeLine([&](const Column& column) { return inertText(column.*heading, separator); });
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        writeLine([&](const Column& column) {
            const Cell cell = column.cell(row);
            if (const std::string* const text = cell.text()) {
                return inertText(*text, separator);
            }
            return cell.isNull() ? std::string() : value(cell, column.format);
        });
    }
}

} // namespace

void writeCsv(std::ostream& out, const Table& table) {
    writeSeparated(out, table, ',', "\r\n", &Column::key, [](const Cell& cell, Format format) {
        return displayText(exactValue(cell, format), Format::Number);
    });
}

void writeCsvRow(std::ostream& out, std::span<const Cell> cells) {
    std::string line;
    for (const Cell& cell : cells) {
        line += &cell == cells.data() ? "" : ",";
        if (!cell.isNull()) {
            line += cell.text() ? inertText(*cell.text(), ',') : displayText(cell, Format::Number);
        }
    }
    out << line << "\r\n";
}

void writeTabSeparated(std::ostream& out, const Table& table) {
    writeSeparated(out, table, '\t', "\n", &Column::title, [&table](const Cell& cell, Format format) {
        return displayText(cell, format, table.addressDigits);
    });
}

} // namespace fragscope

#pragma once

#include "engine/report/table/table.h"

#include <iosfwd>

namespace fragscope {

/// Aligned text, with the brief columns. The warnings are left to the caller, for standard error.
void writeText(std::ostream& out, const Report& report);

/// One object: the fields, an array for each table, an object for each section, and "warnings". It is pure ASCII.
void writeJson(std::ostream& out, const Report& report);

/// RFC 4180, with every column and exact values. Text that a spreadsheet would run gets a leading apostrophe.
void writeCsv(std::ostream& out, const Table& table);

/// Writes one CSV line, for output that has too many rows to hold in memory.
void writeCsvRow(std::ostream& out, std::span<const Cell> cells);

/// For a report whose tables are prose, such as the findings: a heading for each row, and a list item for each cell.
void writeMarkdown(std::ostream& out, std::string_view title, const Report& report);

/// Writes tab-separated values, formatted as people see them, for the clipboard.
void writeTabSeparated(std::ostream& out, const Table& table);

} // namespace fragscope

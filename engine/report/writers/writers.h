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

/// One line of that, for rows that are too many to hold.
void writeCsvRow(std::ostream& out, std::span<const Cell> cells);

/// The same with tabs and the values as people see them, for the clipboard.
void writeTabSeparated(std::ostream& out, const Table& table);

} // namespace fragscope

#pragma once

#include "engine/import/reading/readers.h"

namespace fragscope::formats {

/// A region of !address, in any of its layouts.
struct WindbgRow {
    Range range;
    std::size_t line = 0;
    bool startsAllocation = false;
    /// The addresses are written in the 64-bit form.
    bool isWide = false;
    /// MEM_* and PAGE_* values, or 0 for a blank column.
    std::uint32_t type = 0;
    std::uint32_t state = 0;
    std::uint32_t protect = 0;
    /// For example "Image", "Stack32" or "<unknown>".
    std::string_view usage;
    /// A path, a thread, a heap's handle, or a preview of the bytes.
    std::string_view detail;
};

/// Parses "[+] START END SIZE TYPE STATE PROTECT USAGE DETAIL". TYPE, STATE and PROTECT may each be blank.
std::optional<WindbgRow> parseTableRow(const Line& line);

/// Parses "[ALLOCATION :] START - SIZE", which starts a row in the oldest layout. Its fields are on the lines below.
std::optional<WindbgRow> parseOldRowStart(const Line& line);
/// Reads one field of a row in the oldest layout. Returns false if the line is not such a field.
bool readOldField(const Line& line, WindbgRow& row);

} // namespace fragscope::formats

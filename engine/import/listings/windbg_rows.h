#pragma once

#include "engine/import/reading/readers.h"

namespace fragscope::formats {

/// A region of !address, in any of its layouts.
struct WindbgRow {
    Range range;
    std::size_t line = 0;
    bool startsAllocation = false;
    /// The addresses are written for 64 bits.
    bool isWide = false;
    /// MEM_* and PAGE_* values, or 0 for a blank.
    std::uint32_t type = 0;
    std::uint32_t state = 0;
    std::uint32_t protect = 0;
    /// "Image", "Stack32", "<unknown>".
    std::string_view usage;
    /// A path, a thread, a heap's handle, or a preview of the bytes.
    std::string_view detail;
};

/// "[+] START END SIZE TYPE STATE PROTECT USAGE DETAIL", where each of the middle three may be blank.
std::optional<WindbgRow> parseTableRow(const Line& line);

/// "[ALLOCATION :] START - SIZE", which in the oldest layout has the other fields on the lines below.
std::optional<WindbgRow> parseOldRowStart(const Line& line);
/// False if the line is none of those fields.
bool readOldField(const Line& line, WindbgRow& row);

} // namespace fragscope::formats

#include "engine/import/listings/windbg_rows.h"

#include "engine/base/units.h"
#include "engine/import/windows/blocks.h"

namespace fragscope::formats {
namespace {

struct Constant {
    std::string_view name;
    std::uint32_t WindbgRow::* field;
    std::uint32_t value;
};

constexpr std::array<Constant, 17> constants{{
    {"MEM_COMMIT", &WindbgRow::state, memCommit},
    {"MEM_RESERVE", &WindbgRow::state, memReserve},
    {"MEM_FREE", &WindbgRow::state, memFree},
    {"MEM_PRIVATE", &WindbgRow::type, memPrivate},
    {"MEM_MAPPED", &WindbgRow::type, memMapped},
    {"MEM_IMAGE", &WindbgRow::type, memImage},
    {"PAGE_NOACCESS", &WindbgRow::protect, 0x01},
    {"PAGE_READONLY", &WindbgRow::protect, 0x02},
    {"PAGE_READWRITE", &WindbgRow::protect, 0x04},
    {"PAGE_WRITECOPY", &WindbgRow::protect, 0x08},
    {"PAGE_EXECUTE", &WindbgRow::protect, 0x10},
    {"PAGE_EXECUTE_READ", &WindbgRow::protect, 0x20},
    {"PAGE_EXECUTE_READWRITE", &WindbgRow::protect, 0x40},
    {"PAGE_EXECUTE_WRITECOPY", &WindbgRow::protect, 0x80},
    {"PAGE_GUARD", &WindbgRow::protect, 0x100},
    {"PAGE_NOCACHE", &WindbgRow::protect, 0x200},
    {"PAGE_WRITECOMBINE", &WindbgRow::protect, 0x400},
}};

/// Reads a word made of constants, such as "PAGE_READWRITE|PAGE_GUARD". Returns false for any other word.
bool readConstants(std::string_view word, WindbgRow& row) {
    if (!word.starts_with("MEM_") && !word.starts_with("PAGE_") && !word.starts_with('|')) {
        return false;
    }
    while (!word.empty()) {
        const std::string_view name = upTo(word, "|");
        if (const auto found = std::ranges::find(constants, name, &Constant::name); found != constants.end()) {
            row.*found->field |= found->value;
        }
        word.remove_prefix(std::min(name.size() + 1, word.size()));
    }
    return true;
}

std::optional<Address> hexadecimal(std::string_view word) {
    const auto isDigit = [](char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F') || c == '`';
    };
    return !word.empty() && std::ranges::all_of(word, isDigit) ? parseAddress(word) : std::nullopt;
}

} // namespace

std::optional<WindbgRow> parseTableRow(const Line& line) {
    for (std::size_t i = 0; i + 2 < line.words.size(); ++i) {
        const auto end = hexadecimal(line.words[i + 1]);
        if (!end) {
            continue;
        }
        // There is no space between a long address and the marker before it.
        const std::string_view first = unprefixed(line.words[i]);
        const std::size_t markLength = std::min(first.find_first_not_of("+*-"), first.size());
        const std::string_view mark = markLength > 0 ? first.substr(0, markLength) : line.word(i - 1);
        const auto range = rangeOfSize(hexadecimal(first.substr(markLength)), hexadecimal(line.words[i + 2]));
        if (!range || range->end != *end) {
            continue;
        }
        WindbgRow row{.range = *range,
                      .line = line.number,
                      .startsAllocation = mark.ends_with('+') || mark.ends_with('*'),
                      .isWide = contains(first, "`")};
        std::size_t next = i + 3;
        while (readConstants(line.word(next), row)) {
            ++next;
        }
        // Skips "<info ... target>", which WinDbg prints in place of a protection that the dump lacks.
        next = line.word(next) == "<info"
                   ? line.find([&](std::size_t j) { return line.words[j] == "target>"; }).value_or(next) + 1
                   : next;
        row.usage = line.word(next);
        row.detail = line.from(next + 1);
        return row;
    }
    return std::nullopt;
}

std::optional<WindbgRow> parseOldRowStart(const Line& line) {
    const std::size_t count = line.words.size();
    if (line.word(count - 2) != "-" && line.word(count - 2) != "–") {
        return std::nullopt;
    }
    const std::string_view start = unprefixed(line.word(count - 3));
    const auto range = rangeOfSize(hexadecimal(start), hexadecimal(line.words.back()));
    if (!range || start.size() < 8) {
        return std::nullopt;
    }
    return WindbgRow{.range = *range,
                     .line = line.number,
                     .startsAllocation =
                         line.word(count - 4) == ":" && hexadecimal(unprefixed(line.word(count - 5))) == range->start,
                     .isWide = start.size() > 8};
}

bool readOldField(const Line& line, WindbgRow& row) {
    constexpr std::array<std::pair<std::string_view, std::uint32_t WindbgRow::*>, 3> numbers{
        {{"Type", &WindbgRow::type}, {"State", &WindbgRow::state}, {"Protect", &WindbgRow::protect}}};
    for (const auto& [name, field] : numbers) {
        const auto at = line.indexOf(name);
        if (const auto value = at ? parseNumber<std::uint32_t>(line.word(*at + 1), 16) : std::nullopt) {
            row.*field = *value;
            return true;
        }
    }
    if (line.indexOf("Usage") && line.has("RegionUsage")) {
        row.usage = line.after("RegionUsage");
        return true;
    }
    for (const std::string_view name : {"FullPath", "Pid.Tid", "Handle"}) {
        if (const auto at = line.indexOf(name)) {
            row.detail = line.from(*at + 1);
            return true;
        }
    }
    return false;
}

} // namespace fragscope::formats

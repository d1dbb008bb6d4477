#include "engine/import/reading/linux_text.h"

#include "engine/base/text.h"
#include "engine/base/units.h"

namespace fragscope::formats {
namespace {

/// Also splits at an en dash, since blogs and word processors turn the hyphen into one.
std::pair<std::string_view, std::string_view> splitAtDash(std::string_view word) {
    for (const std::string_view dash : {"-", "–"}) {
        if (const std::size_t at = word.find(dash); at != std::string_view::npos) {
            return {word.substr(0, at), word.substr(at + dash.size())};
        }
    }
    return {word, {}};
}

/// The START of "START-END". It must be page-aligned, which rules out dates and UUIDs.
std::optional<Address> startOfRange(std::string_view word) {
    const std::string_view range = unprefixed(word);
    const std::string_view start = splitAtDash(range).first;
    return start.size() >= 8 && start.size() < range.size() && start.ends_with("000") ? parseAddress(start)
                                                                                      : std::nullopt;
}

} // namespace

std::optional<Mapping> parseAccess(std::string_view word, std::size_t length) {
    constexpr std::array<std::string_view, 5> letters{"r-", "w-", "x-", "ps-", "R-"};
    if (word.size() != length) {
        return std::nullopt;
    }
    for (std::size_t i = 0; i < length; ++i) {
        if (letters[i].find(word[i]) == std::string_view::npos) {
            return std::nullopt;
        }
    }
    return Mapping{.protection = {.read = word[0] == 'r', .write = word[1] == 'w', .execute = word[2] == 'x'},
                   .shared = length > 3 && word[3] == 's'};
}

std::optional<Range> parseDashedRange(std::string_view word) {
    const auto [first, second] = splitAtDash(unprefixed(word));
    const auto start = parseAddress(first);
    const auto end = parseAddress(second);
    return start && end ? std::optional(Range{*start, *end}) : std::nullopt;
}

std::optional<std::uint64_t> parseDevice(std::string_view word) {
    const std::string_view first = upTo(word, ":");
    const auto major = parseNumber<std::uint32_t>(first, 16);
    const auto minor = parseNumber<std::uint32_t>(word.substr(std::min(first.size() + 1, word.size())), 16);
    return major && minor ? std::optional(std::uint64_t{*major} << 32 | *minor) : std::nullopt;
}

std::string_view withoutCallOut(std::string_view name) {
    const std::size_t at = name.find('<');
    if (at == std::string_view::npos || (at > 0 && name[at - 1] != ' ')) {
        return name;
    }
    const std::string_view note = name.substr(at + 1);
    const bool isCallOut =
        note.starts_with('-') || note.starts_with('=') || (leadingNumber(note) && note.ends_with('>'));
    return isCallOut ? trimmed(name.substr(0, at)) : name;
}

void passOrLoseDashedRow(const Line& line, std::size_t accessLength, RowLog& log) {
    const auto hasAccess = [&](std::size_t i) {
        return parseAccess(line.word(i + 1), accessLength) && line.words[i].size() >= 8 &&
               contains(line.words[i], "00");
    };
    if (const auto at = line.find([&](std::size_t i) { return startOfRange(line.words[i]) || hasAccess(i); })) {
        log.lose(line, hasAccess(*at) ? std::nullopt : startOfRange(line.words[*at]));
    } else {
        log.pass(line);
    }
}

std::optional<MapsRow> parseMapsRow(const Line& line) {
    for (std::size_t i = 0; i + 4 < line.words.size(); ++i) {
        const auto access = parseAccess(line.words[i + 1], 4);
        if (!access) {
            continue;
        }
        const auto range = parseDashedRange(line.words[i]);
        const auto offset = parseNumber<Bytes>(line.words[i + 2], 16);
        const auto device = parseDevice(line.words[i + 3]);
        const auto inode = parseNumber<std::uint64_t>(line.words[i + 4]);
        const std::string_view name = withoutCallOut(line.from(i + 5));
        // Rows that have run together on one line must not be mistaken for one row with a long name.
        const bool runsOn = line.find([&](std::size_t j) {
                                    return j > i + 4 && parseAccess(line.words[j], 4) && parseDevice(line.word(j + 2));
                                })
                                .has_value();
        if (!range || range->end < range->start || !offset || !device || !inode || runsOn || name == "[rollup]") {
            return std::nullopt;
        }
        MapsRow row{*access, *device, *inode, name};
        row.mapping.range = *range;
        row.mapping.offset = *offset;
        return row;
    }
    return std::nullopt;
}

void addMapsRow(const MapsRow& row, const Line& line, LinuxListing& listing) {
    Mapping mapping = row.mapping;
    mapping.backing = listing.backingFor(row.name, row.device, row.inode);
    listing.add(mapping, line.number);
}

void readMapsLine(const Line& line, LinuxListing& listing) {
    if (const auto row = parseMapsRow(line)) {
        addMapsRow(*row, line, listing);
    } else {
        passOrLoseDashedRow(line, 4, listing.log);
    }
}

void readProcessFact(const Line& line, CaptureInfo& info) {
    const auto take = [&](std::string_view key, auto& fact, const auto& parse) {
        if (!fact && line.has(key)) {
            fact = parse(upTo(line.after(key), " \t"));
        }
    };
    take("Max address space", info.limits.addressSpace, parseLimit);
    take("Max data size", info.limits.data, parseLimit);
    take("Max stack size", info.limits.stack, parseLimit);
    take("Tgid:", info.process.pid, leadingId);
    take("Threads:", info.usage.threadCount, leadingId);
    take("VmData:", info.usage.data, [](std::string_view word) { return fromKibibytes(leadingNumber(word)); });
}

std::optional<Bytes> parseLimit(std::string_view word) {
    if (word == "unlimited" || word == "infinity") {
        return unlimited;
    }
    const auto size = parseSize(word);
    return size ? std::optional(std::min(*size, unlimited)) : std::nullopt;
}

} // namespace fragscope::formats

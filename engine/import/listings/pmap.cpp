// The output of pmap: from procps, plain or with -x, -d, -X or -XX, and from busybox and toybox, plain or with -x.

#include "engine/base/units.h"
#include "engine/import/reading/failure_lines.h"
#include "engine/import/reading/linux_text.h"
#include "engine/model/naming.h"

namespace fragscope::formats {
namespace {

constexpr std::size_t modeLength = 5;
/// In -X, "Address Perm Offset Device Inode Size" come before the columns that vary.
constexpr std::size_t fixedColumns = 6;
/// In -x, the size is followed by up to three counters.
constexpr std::size_t mostNumbers = 4;

struct PmapRow {
    Mapping mapping;
    Counters counters;
    std::string_view name;
    std::string flags;
};

std::optional<Bytes> parseKibibytes(std::string_view word) {
    return fromKibibytes(parseNumber<Bytes>(word.ends_with('K') ? word.substr(0, word.size() - 1) : word));
}

/// Parses an address that is padded with zeros, as pmap prints it without -X.
std::optional<Address> paddedAddress(std::string_view word) {
    const std::string_view digits = unprefixed(word);
    return (digits.size() == 8 || digits.size() == 16) && digits.ends_with("000") ? parseNumber<Address>(digits, 16)
                                                                                  : std::nullopt;
}

/// Restores the kernel's name for a mapping that pmap has renamed, or has shortened to the last part of its path.
std::string kernelName(std::string_view name) {
    if (name.starts_with("[ ") || name == "[anon]") {
        return contains(name, "stack") ? "[stack]" : "";
    }
    if (name == "zero" || name == "zero (deleted)") {
        return "/dev/" + std::string(name);
    }
    return (name.starts_with("memfd:") || name.starts_with("SYSV") ? "/" : "") + std::string(name);
}

/// busybox keeps the kernel's four letters.
std::optional<Mapping> parseMode(std::string_view word) {
    return parseAccess(word, word.size() == modeLength - 1 ? word.size() : modeLength);
}

/// The headings of the counters in -x: "RSS Dirty" or "RSS Anon Locked" in procps, and elsewhere "PSS Dirty Swap".
using Headings = std::vector<std::string_view>;

std::optional<Headings> parseHeadings(const Line& line) {
    const auto first = line.indexOf("RSS") ? line.indexOf("RSS") : line.indexOf("PSS");
    // "Mode" and "Mapping" come last, and may be translated.
    if (!first || *first < 2 || line.words.size() < *first + 4 || line.words.size() > *first + 5) {
        return std::nullopt;
    }
    return Headings(line.words.begin() + static_cast<std::ptrdiff_t>(*first), line.words.end() - 2);
}

/// Without a header, as with -q, three counters may be those of old procps or of toybox, so they stay unknown.
Counters countersOf(std::span<const std::string_view> values, const Headings& stated, bool isFromBusybox) {
    static const Headings ofProcps{"RSS", "Dirty"};
    static const Headings ofBusybox{"PSS", "Dirty", "Swap"};
    constexpr std::array<std::pair<std::string_view, Counter>, 5> meanings{{{"RSS", Counter::Resident},
                                                                            {"PSS", Counter::Proportional},
                                                                            {"Dirty", Counter::Dirty},
                                                                            {"Swap", Counter::Swapped},
                                                                            {"Locked", Counter::Locked}}};
    const Headings& usual = isFromBusybox ? ofBusybox : ofProcps;
    const Headings& headings = stated.size() == values.size() ? stated : usual;
    Counters counters;
    for (std::size_t i = 0; headings.size() == values.size() && i < values.size(); ++i) {
        const auto meaning = std::ranges::find(meanings, headings[i], [](const auto& m) { return m.first; });
        if (const auto value = parseKibibytes(values[i]); value && meaning != meanings.end()) {
            counters.set(meaning->second, *value);
        }
    }
    return counters;
}

/// Parses "ADDRESS SIZE [COUNTERS] MODE [OFFSET DEVICE] NAME". One version of pmap repeats each row with a size of 0.
std::optional<PmapRow> parseBriefRow(const Line& line, const Headings& headings) {
    const auto mode = line.find([&](std::size_t i) { return i >= 2 && parseMode(line.words[i]); });
    if (!mode) {
        return std::nullopt;
    }
    for (const std::size_t numbers : {std::size_t{1}, std::size_t{3}, mostNumbers}) {
        const auto start = paddedAddress(line.word(*mode - numbers - 1));
        const auto size = parseKibibytes(line.word(*mode - numbers));
        // An RSS of eight digits may look like an address, but in that case the real address comes before it.
        if (!start || !size || *start + *size < *start || (numbers == 1 && paddedAddress(line.word(*mode - 4)))) {
            continue;
        }
        PmapRow row{parseMode(line.words[*mode]).value_or(Mapping{}),
                    countersOf(std::span(line.words).subspan(*mode - numbers + 1, numbers - 1), headings,
                               line.words[*mode].size() < modeLength)};
        row.mapping.range = {*start, *start + *size};
        const auto offset = parseDevice(line.word(*mode + 2)) ? parseAddress(line.words[*mode + 1]) : std::nullopt;
        row.mapping.offset = offset.value_or(0);
        row.name = line.from(*mode + (offset ? 3 : 1));
        return row;
    }
    return std::nullopt;
}

/// The smaps keys in the header of -X, from the column after Size on. Earlier columns may be translated; keys are not.
std::optional<std::vector<std::string_view>> parseKeys(const Line& line) {
    const auto rss = line.indexOf("Rss");
    if (!rss || !line.indexOf("Pss")) {
        return std::nullopt;
    }
    const std::size_t first = line.indexOf("KernelPageSize").value_or(*rss);
    const std::size_t end = line.indexOf("VmFlags").value_or(line.words.size() - 2) + 1;
    const auto keys = std::span(line.words).subspan(first, std::max(first, end) - first);
    return std::vector(keys.begin(), keys.end());
}

bool isVmFlag(std::string_view word) {
    constexpr std::string_view flags =
        "rd wr ex sh mr mw me ms gd pf dw lo io sr rr dc de ac nr ht sf nl ar wf dd sd mm "
        "hg nh mg um uw ui bt mt ss sl lf dp gu mp ??";
    return word.size() == 2 && contains(flags, word);
}

void addColumn(Counters& counters, std::string_view key, Bytes value, bool hasEveryKey) {
    // -X has only some of the keys that make up the private, shared and huge bytes, so those stay unknown.
    if (hasEveryKey || key == "Rss" || key == "Pss" || key == "Anonymous" || key == "LazyFree" || key == "Swap" ||
        key == "Locked") {
        addSmapsValue(counters, key, value);
    } else if (key.ends_with("_Hugetlb")) {
        counters.add(Counter::Resident, value);
    }
}

std::optional<PmapRow> parseWideRow(const Line& line, std::span<const std::string_view> keys) {
    const auto at =
        line.find([&](std::size_t i) { return parseAccess(line.word(i + 1), 4) && parseDevice(line.word(i + 3)); });
    if (!at) {
        return std::nullopt;
    }
    const auto range =
        rangeOfSize(parseNumber<Address>(unprefixed(line.words[*at]), 16), parseKibibytes(line.word(*at + 5)));
    const auto offset = parseNumber<Bytes>(line.words[*at + 2], 16);
    if (!range || !offset) {
        return std::nullopt;
    }
    PmapRow row{parseAccess(line.words[*at + 1], 4).value_or(Mapping{})};
    row.mapping.range = *range;
    row.mapping.offset = *offset;
    const bool hasEveryKey = std::ranges::find(keys, "Private_Clean") != keys.end();
    std::size_t next = *at + fixedColumns;
    for (std::size_t column = 0; keys.empty() || (column < keys.size() && keys[column] != "VmFlags");
         ++column, ++next) {
        const auto value = parseKibibytes(line.word(next));
        if (!value) {
            // With -q there is no header, so the number of columns and their meaning are unknown.
            if (keys.empty()) {
                break;
            }
            return std::nullopt;
        }
        addColumn(row.counters, keys.empty() ? "" : keys[column], *value, hasEveryKey);
    }
    for (; (keys.empty() || keys.back() == "VmFlags") && isVmFlag(line.word(next)); ++next) {
        row.flags.append(" ").append(line.words[next]);
    }
    row.name = line.from(next);
    return row;
}

/// Parses "PID:   command". The three spaces distinguish it from a logger's prefix. busybox and toybox write one, so
/// their title must start its line.
std::optional<Process> parseTitle(const Line& line, bool mayBeBrief) {
    const auto at = line.find([&](std::size_t i) {
        const std::string_view word = unprefixed(line.words[i]);
        return word.ends_with(':') && parseNumber<Pid>(upTo(word, ":")) && i + 1 < line.words.size() &&
               (line.words[i + 1].begin() - word.end() == 3 || (mayBeBrief && i == 0 && word == line.words[i]));
    });
    if (!at) {
        return std::nullopt;
    }
    return Process{.pid = leadingId(unprefixed(line.words[*at])),
                   .name = std::string(fileName(line.words[*at + 1], Os::Linux)),
                   .commandLine = std::string(line.from(*at + 1)),
                   .program = std::string(line.words[*at + 1])};
}

void addRow(PmapRow row, const Line& line, LinuxListing& listing) {
    row.mapping.backing = listing.backingFor(kernelName(withoutCallOut(row.name)));
    LinuxRow& added = listing.add(row.mapping, line.number);
    if (row.counters.anyKnown()) {
        listing.countersOf(added) = row.counters;
    }
    if (!row.flags.empty()) {
        applyVmFlags(row.flags, listing.backingOf(added), added.mapping, listing.countersOf(added));
    }
}

void readOtherLine(const Line& line, LinuxListing& listing) {
    const auto isRowWord = [&](std::size_t i) {
        const bool isMode = parseAccess(line.word(i + 1), modeLength) || parseAccess(line.word(i + 1), 4);
        return paddedAddress(line.words[i]) || (isMode && contains(line.text, "000"));
    };
    keepBest(listing.info.failure, failureIn(line));
    if (const auto total = line.indexOf("total") ? line.indexOf("total") : line.indexOf("mapped:")) {
        const auto size = parseKibibytes(line.word(*total + (line.word(*total + 1) == "kB" ? 2 : 1)));
        listing.statedSize = listing.statedSize || listing.rows().empty() ? listing.statedSize : size;
    } else if (const auto at = line.words.back() == "KB" ? std::nullopt : line.find(isRowWord)) {
        listing.log.lose(line, paddedAddress(line.words[*at]));
    } else {
        listing.log.pass(line);
    }
}

} // namespace

bool isPmapSign(const Line& line) {
    return parseBriefRow(line, {}) || parseWideRow(line, {});
}

void readPmap(Import& import) {
    LinuxListing listing;
    std::vector<std::string_view> keys;
    Headings headings;
    for (Lines lines = import.lines(); const Line* const line = lines.next();) {
        auto row = parseBriefRow(*line, headings);
        row = row ? row : parseWideRow(*line, keys);
        if (row) {
            if (!row->mapping.range.empty()) {
                listing.finishIfFollowedBy(row->mapping.range, import);
                addRow(std::move(*row), *line, listing);
            }
        } else if (auto header = parseKeys(*line)) {
            keys = std::move(*header);
        } else if (auto found = parseHeadings(*line)) {
            headings = std::move(*found);
        } else if (auto process = parseTitle(*line, listing.rows().empty() ? !listing.info.process.pid
                                                                           : listing.statedSize.has_value())) {
            // Only a second title starts a new listing, because in sorted output the first title lies among the rows.
            if (listing.info.process.pid) {
                listing.finish(import);
            }
            listing.info.process = std::move(*process);
        } else {
            readOtherLine(*line, listing);
        }
    }
    listing.finish(import);
}

} // namespace fragscope::formats

// /proc/PID/maps and smaps, as people save and paste them.

#include "engine/base/units.h"
#include "engine/import/reading/failure_lines.h"
#include "engine/import/reading/linux_text.h"

namespace fragscope::formats {
namespace {

/// Reads one of the lines that smaps has under each row. Returns false for any other line.
bool readSmapsLine(const Line& line, LinuxListing& listing) {
    LinuxRow& row = listing.rows().back();
    const std::size_t count = line.words.size();
    if (line.words.back() == "kB" && line.word(count - 3).ends_with(':')) {
        const std::string_view key = upTo(unprefixed(line.words[count - 3]), ":");
        const auto value = fromKibibytes(parseNumber<Bytes>(line.words[count - 2]));
        if (key == "KernelPageSize" && listing.rows().size() == 1) {
            listing.setPageSize(value);
        } else if (value) {
            addSmapsValue(listing.countersOf(row), key, *value);
        }
        return true;
    }
    if (const auto at = line.indexOf("VmFlags:")) {
        std::string flags;
        for (const std::string_view flag : std::span(line.words).subspan(*at + 1)) {
            flags.append(" ").append(flag);
        }
        applyVmFlags(flags, listing.backingOf(row), row.mapping, listing.countersOf(row));
        return true;
    }
    return line.indexOf("THPeligible:") || line.indexOf("ProtectionKey:") || line.indexOf("Name:");
}

} // namespace

bool isMapsSign(const Line& line) {
    return parseMapsRow(line).has_value();
}

void readMaps(Import& import) {
    LinuxListing listing;
    // The counters of an unreadable row must not be added to the row before it.
    bool underRow = false;
    for (Lines lines = import.lines(); const Line* const line = lines.next();) {
        if (const auto row = parseMapsRow(*line)) {
            listing.finishIfFollowedBy(row->mapping.range, import);
            addMapsRow(*row, *line, listing);
            underRow = true;
        } else if (!underRow || !readSmapsLine(*line, listing)) {
            keepBest(listing.info.failure, failureIn(*line));
            const std::size_t lostBefore = listing.log.lostCount();
            passOrLoseDashedRow(*line, 4, listing.log);
            underRow = underRow && listing.log.lostCount() == lostBefore;
        }
    }
    listing.finish(import);
}

} // namespace fragscope::formats

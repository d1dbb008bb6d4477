// The output of vmmap on macOS.
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/linux/limits.h"
#include "engine/import/reading/address_space.h"
#include "engine/import/reading/linux_text.h"
#include "engine/model/capture_builder.h"

#include <utility>

namespace fragscope::formats {
namespace {

constexpr Address macCeiling = Address{1} << 47;

struct MacRow {
    Region region;
    Counters counters;
    /// For example "__TEXT", "MALLOC_TINY" or "mapped file".
    std::string_view type;
    std::string_view detail;
    std::size_t line = 0;

    Range& range() { return region.range; }
    Range range() const { return region.range; }
};

/// The index of START-END in "TYPE START-END [ SIZES ] rw-/rwx SM=PRV DETAIL".
std::optional<std::size_t> rangeWordOf(const Line& line) {
    return line.find([&](std::size_t i) {
        return i > 0 && line.word(i + 1).starts_with('[') && parseDashedRange(line.words[i]) && line.has(" SM=");
    });
}

/// VSIZE, RSDNT, DIRTY and SWAP, of which old versions have only the first few. With -pages they count pages.
Counters parseSizes(std::string_view text, Bytes size, Bytes pageSize) {
    constexpr std::array columns{Counter::Resident, Counter::Dirty, Counter::Swapped};
    const auto words = splitWords(text);
    const bool arePages = !words.empty() && parseNumber<Bytes>(words.front()) == size / pageSize;
    Counters counters;
    for (std::size_t i = 1; i < std::min(words.size(), 1 + columns.size()); ++i) {
        if (const auto value = parseSize(words[i])) {
            counters.set(columns[i - 1], std::min(std::min(*value, size) * (arePages ? pageSize : 1), size));
        }
    }
    return counters;
}

class MacReader {
public:
    explicit MacReader(Import& import) : import_(import) {}

    void run() {
        for (Lines lines = import_.lines(); const Line* const line = lines.next();) {
            if (const auto at = rangeWordOf(*line)) {
                readRow(*line, *at);
            } else if (line->has(" SM=") && line->has("000")) {
                log_.lose(*line);
            } else {
                readFact(*line);
            }
        }
        finish();
    }

private:
    void readFact(const Line& line) {
        Process& process = info_.process;
        if (const auto heading = line.indexOf("REGION"); heading && line.has("START - END")) {
            prefixWords_ = *heading;
        } else if (line.indexOf("Process:") || line.has("Virtual Memory Map of process")) {
            finish();
            const bool isTitle = line.has("Virtual Memory Map");
            process.name = trimmed(isTitle ? upTo(line.after(" ("), ")") : upTo(line.after("Process:"), "["));
            process.pid = leadingId(isTitle ? line.after("of process") : upTo(line.words.back().substr(1), "]"));
        } else if (line.indexOf("Path:")) {
            process.program = line.after("Path:");
        } else if (line.has("-bit process")) {
            process.bits = line.has("32-bit") ? 32 : 64;
        } else if (leadingNumber(line.after("VM page size:")) == 16 * kibibyte) {
            info_.limits.pageSize = info_.limits.granularity = 16 * kibibyte;
        }
    }

    void readRow(const Line& line, std::size_t at) {
        const Range range = parseDashedRange(line.words[at]).value_or(Range());
        const auto access = parseAccess(upTo(Line{.text = line.from(at)}.after("]"), "/"), 3);
        const std::string_view first = unprefixed(line.words[std::min(prefixWords_, at - 1)]);
        const std::string_view type(first.begin(), line.words[at - 1].end());
        // A submap holds other rows, and "unused" ones are parts of the shared cache that this process does not use.
        if (type == "Submap" || type.starts_with("unused") || range.start >= macCeiling) {
            return;
        }
        const std::string_view sizes = upTo(line.from(at + 1).substr(1), "]");
        if (!access || range.empty() || range.end > macCeiling) {
            log_.lose(line);
            return;
        }
        const std::size_t mode =
            line.find([&](std::size_t i) { return line.words[i].starts_with("SM="); }).value_or(at);
        const bool isShared = line.words[mode] == "SM=SHM" || line.words[mode] == "SM=S/A";
        log_.read(range);
        rows_.push_back({{.range = range,
                          .allocationBase = range.start,
                          .protection = access->protection,
                          .state = access->protection.accessible() ? State::Committed : State::Reserved,
                          .shared = isShared},
                         parseSizes(sizes, range.size(), info_.limits.pageSize),
                         type,
                         line.from(mode + (line.word(mode + 1).starts_with("PURGE=") ? 2 : 1)),
                         line.number});
    }

    static void classify(MacRow& row, CaptureBuilder& builder) {
        Region& region = row.region;
        const bool isImage = row.type.starts_with("__");
        region.ownerIsFile = (isImage || row.type == "mapped file") && !row.detail.empty();
        region.owner = builder.intern(region.ownerIsFile ? row.detail : "");
        region.kind = region.ownerIsFile || region.shared ? Kind::Mapped : Kind::Private;
        if (isImage) {
            region.kind = Kind::Image;
            region.section = builder.intern(row.type);
        } else if (!region.ownerIsFile) {
            region.label = builder.intern(row.type);
        }
        if (containsIgnoringCase(row.type, "guard")) {
            region.role = Role::Guard;
        } else if (row.type.starts_with("MALLOC") || row.type.starts_with("Stack")) {
            region.role = row.type.starts_with("Stack") ? Role::Stack : Role::Heap;
        }
    }

    void finish() {
        if (rows_.empty()) {
            return;
        }
        dropEnclosingRows(rows_, log_);
        log_.reportLosses(info_);
        sortAndSeparate(rows_, info_);
        const Address highest = rows_.back().range().end;
        requireRoom(import_.options, highest);
        const auto chosen = chosenBits(import_.options);
        info_.process.os = Os::MacOs;
        if (highest > end32Bit || chosen) {
            info_.process.bits = chosen.value_or(64);
        }
        info_.limits.ceiling = import_.options.ceiling.value_or(info_.process.bits == 32 ? end32Bit : macCeiling);
        info_.warn(WarningCode::UnknownFreeSpace,
                   "vmmap leaves out parts of the system's shared cache, so free space is unknown.");
        CaptureBuilder builder(std::exchange(info_, {}));
        for (MacRow& row : rows_) {
            classify(row, builder);
            builder.add(row.region, row.counters);
            if (row.type == "__TEXT") {
                builder.add(
                    Module{.range = row.range(),
                           .path = row.region.owner,
                           .isSystem = row.detail.starts_with("/usr/lib/") || row.detail.starts_with("/System/")});
            }
        }
        addCapture(import_, std::move(builder).finish(), RangeSet(outside({})));
        rows_.clear();
        log_ = {};
    }

    Import& import_;
    CaptureInfo info_;
    std::vector<MacRow> rows_;
    RowLog log_;
    /// The words before "REGION TYPE" in the header, such as a time stamp, which each row has too.
    std::size_t prefixWords_ = 0;
};

} // namespace

bool isMacVmmapSign(const Line& line) {
    return rangeWordOf(line).has_value();
}

void readMacVmmap(Import& import) {
    MacReader(import).run();
}

} // namespace fragscope::formats

// VMMap's CSV export, also after a spreadsheet has saved it again.

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/dumps/record.h"
#include "engine/import/listings/vmmap_rows.h"

namespace fragscope::formats {
namespace {

using Fields = std::vector<std::string>;

constexpr std::string_view delimiters = ",;\t|";

constexpr std::array<std::pair<std::string_view, Counter>, 5> counterColumns{{
    {"Total WS", Counter::Resident},
    {"Private WS", Counter::Private},
    {"Shareable WS", Counter::Shared},
    {"Locked WS", Counter::Locked},
    {"Private", Counter::Charged},
}};

/// Assumes that no field contains a quote or a line break, since no Windows path does.
Fields splitFields(std::string_view text, char delimiter) {
    Fields fields(1);
    bool quoted = false;
    for (const char c : text) {
        if (c == '"') {
            quoted = !quoted;
        } else if (c == delimiter && !quoted) {
            fields.emplace_back();
        } else {
            fields.back() += c;
        }
    }
    for (std::string& field : fields) {
        field = std::string(trimmed(field));
    }
    return fields;
}

/// Removes any prefix of the line, such as a time stamp, which ends up in the first field.
std::string_view lastWord(std::string_view field) {
    return unprefixed(field.substr(field.find_last_of(" \t") + 1));
}

/// Parses an integer number of KiB, with any locale's group separator. A last group that does not have three digits is
/// rejected, since it would be a fraction.
std::optional<Bytes> parseSizeCell(std::string_view field) {
    std::string digits;
    std::size_t group = 0;
    for (const char c : trimmed(field.substr(0, field.size() - (field.ends_with('K') ? 1 : 0)))) {
        const bool isDigit = c >= '0' && c <= '9';
        if (!isDigit && !contains(",. '", {&c, 1}) && static_cast<unsigned char>(c) < 0x80) {
            return std::nullopt;
        }
        digits.append(isDigit ? 1 : 0, c);
        group = isDigit ? group + 1 : 0;
    }
    if (group != digits.size() && group != 3) {
        return std::nullopt;
    }
    return field.empty() ? 0 : fromKibibytes(parseNumber<Bytes>(digits));
}

std::optional<Protection> parseVmmapProtection(std::string_view field) {
    const std::string text = replaced(lowerCase(std::string(field)), "writecombine", "combine");
    const auto has = [&](std::string_view word) { return contains(text, word); };
    if (!has("read") && !has("write") && !has("execute") && !has("no access")) {
        return std::nullopt;
    }
    return Protection{.read = has("read") || has("copy"),
                      .write = has("write"),
                      .execute = has("execute"),
                      .copyOnWrite = has("copy"),
                      .guard = has("guard"),
                      .noCache = has("cache"),
                      .writeCombine = has("combine")};
}

/// The header of the table of regions.
class Columns {
public:
    static std::optional<Columns> of(const Line& line) {
        if (!containsIgnoringCase(line.text, "Protection") || !containsIgnoringCase(line.text, "Committed")) {
            return std::nullopt;
        }
        for (const char delimiter : delimiters) {
            Columns columns(splitFields(lowerCase(std::string(line.text)), delimiter), delimiter);
            if (columns.indexes_.contains("address") && columns.indexes_.contains("size") &&
                columns.indexes_.contains("type")) {
                return columns;
            }
        }
        return std::nullopt;
    }

    Fields split(const Line& line) const { return splitFields(line.text, delimiter_); }

    std::optional<std::string_view> field(const Fields& fields, std::string_view name) const {
        const auto found = indexes_.find(lowerCase(std::string(name)));
        return found == indexes_.end() || found->second >= fields.size()
                   ? std::nullopt
                   : std::optional<std::string_view>(fields[found->second]);
    }

    std::string_view address(const Fields& fields) const { return lastWord(field(fields, "Address").value_or("")); }

    /// The row's start address. The first 64 KiB are always free, so a smaller number other than 0 is not an address.
    std::optional<Address> start(const Fields& fields) const {
        const auto number = parseAddress(address(fields));
        return number == 0 || number >= 64 * kibibyte ? number : std::nullopt;
    }

private:
    Columns(const Fields& names, char delimiter) : delimiter_(delimiter) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            indexes_.try_emplace(lastWord(names[i]) == "address" ? "address" : names[i], i);
        }
    }

    std::map<std::string, std::size_t> indexes_;
    char delimiter_;
};

std::optional<VmmapRow> parseRow(const Columns& columns, const Fields& fields) {
    const auto sizeIn = [&](std::string_view name) {
        const auto field = columns.field(fields, name);
        return field ? parseSizeCell(*field) : std::nullopt;
    };
    const auto start = columns.start(fields);
    const auto size = sizeIn("Size");
    const auto committed = sizeIn("Committed");
    const auto protection = columns.field(fields, "Protection");
    if (!start || !size || !committed || !protection || *start + *size < *start) {
        return std::nullopt;
    }
    VmmapRow row{.range = {*start, *start + *size},
                 .type = std::string(columns.field(fields, "Type").value_or("")),
                 .details = std::string(columns.field(fields, "Details").value_or("")),
                 .committed = protection != "Reserved" && (*committed > 0 || *size == 0),
                 .protection = parseVmmapProtection(*protection)};
    for (const auto& [name, counter] : counterColumns) {
        if (const auto value = sizeIn(name)) {
            row.counters.set(counter, *value);
        } else if (columns.field(fields, name)) {
            return std::nullopt;
        }
    }
    return row;
}

class CsvReader {
public:
    explicit CsvReader(Import& import) : import_(import) {}

    void run() {
        for (Lines lines = import_.lines(); const Line* const line = lines.next();) {
            if (auto columns = Columns::of(*line)) {
                columns_ = std::move(columns);
            } else if (line->has("Process:")) {
                finish();
                listing_.info.process.name = valueAfter(*line, "Process:");
            } else if (columns_) {
                readRow(*columns_, *line);
            } else if (line->has("PID:")) {
                listing_.info.process.pid = leadingId(valueAfter(*line, "PID:"));
            }
        }
        finish();
    }

private:
    static std::string valueAfter(const Line& line, std::string_view key) {
        const std::string_view rest = line.after(key);
        return std::string(upTo(rest.substr(std::min(rest.find_first_not_of("\",;\t| "), rest.size())), "\",;\t|"));
    }

    // A row is a block if it starts inside the current allocation, since spreadsheets and mail drop its indent.
    void readRow(const Columns& columns, const Line& line) {
        const Fields fields = columns.split(line);
        auto row = parseRow(columns, fields);
        if (row && !rows_.empty() && rows_.front().range.contains(row->range.start)) {
            requireFew(rows_.size(), "an allocation");
            row->line = line.number;
            rows_.push_back(std::move(*row));
        } else if (row && !row->range.empty()) {
            addAllocation();
            row->line = line.number;
            rows_.push_back(std::move(*row));
            widest_ = std::max(widest_, columns.address(fields).size());
        } else if (columns.start(fields) > 0 ||
                   std::ranges::count_if(fields, [](const auto& f) { return !f.empty(); }) >= 4) {
            lose(line, columns.start(fields));
        } else {
            listing_.log.pass(line);
        }
    }

    void lose(const Line& line, std::optional<Address> start) {
        const bool isBlock = start && !rows_.empty() && rows_.front().range.contains(*start);
        if (!isBlock) {
            addAllocation();
        }
        listing_.log.lose(line);
    }

    void addAllocation() {
        if (!rows_.empty()) {
            addVmmapAllocation(rows_.front(), std::span(rows_).subspan(1), listing_);
        }
        rows_.clear();
    }

    void finish() {
        addAllocation();
        listing_.gapsAreFree = true;
        // VMMap pads addresses to 8 or 16 digits, according to the bitness of the process.
        if (widest_ == 8 || widest_ == 16) {
            listing_.info.process.bits = static_cast<int>(widest_) * 4;
        }
        listing_.finish(import_);
        columns_.reset();
        widest_ = 0;
    }

    Import& import_;
    WindowsListing listing_;
    std::optional<Columns> columns_;
    /// The row of the current allocation, followed by the rows of its blocks.
    std::vector<VmmapRow> rows_;
    std::size_t widest_ = 0;
};

} // namespace

bool isVmmapCsvSign(const Line& line) {
    return Columns::of(line).has_value();
}

void readVmmapCsv(Import& import) {
    CsvReader(import).run();
}

} // namespace fragscope::formats

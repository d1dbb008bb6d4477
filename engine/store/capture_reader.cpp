#include "engine/store/capture_reader.h"

#include "engine/model/capture_builder.h"
#include "engine/store/file_header.h"
#include "engine/store/files.h"
#include "engine/store/schema.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>
#include <fstream>

namespace fragscope {
namespace {

constexpr Bytes largestStream = gibibyte;
constexpr int longestValue = 16 << 20;
constexpr std::size_t mostSearchWindows = 16;

/// The tables hold something that no writer puts there.
class Damage : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <typename Action>
auto guarded(const std::string& name, const Action& action) -> decltype(action()) {
    try {
        return action();
    } catch (const sql::Failure& failure) {
        const bool outside =
            failure.code() == SQLITE_CANTOPEN || failure.code() == SQLITE_IOERR || failure.code() == SQLITE_BUSY;
        return outside ? fail(Cause::System, fmt::format("Cannot read {}: {}.", name, failure.what()))
                       : fail(Cause::BadInput, fmt::format("{} is damaged: {}.", name, failure.what()));
    } catch (const Damage& damage) {
        return fail(Cause::BadInput, fmt::format("{} is damaged: {}.", name, damage.what()));
    }
}

template <typename T>
T required(std::optional<T> value, std::string_view text) {
    if (!value) {
        throw Damage(fmt::format(R"("{:.40}" is not a known value)", text));
    }
    return *value;
}

template <typename Enum>
Enum requiredEnum(std::string_view name) {
    return required(enumNamed<Enum>(name), name);
}

/// Appends up to `count` bytes. False at the end of the stream.
bool readMore(std::istream& stream, std::string& bytes, std::size_t count) {
    const std::size_t had = bytes.size();
    bytes.resize(had + count);
    stream.read(bytes.data() + had, static_cast<std::streamsize>(count));
    bytes.resize(had + static_cast<std::size_t>(stream.gcount()));
    return stream.good();
}

CaptureEntry entryFrom(sql::Statement& row) {
    // Braces evaluate in order, which is that of the columns.
    return {row.next(),
            row.nextText(),
            row.nextOptional<Timestamp>(),
            {requiredEnum<Os>(row.nextText()), row.nextText(), row.nextOptional<Pid>(), row.nextOptional(),
             row.nextOptional<int>(), row.nextText(), row.nextText(), row.nextText(), row.nextOptional<bool>()},
            requiredEnum<Detail>(row.nextText()),
            {row.next(), row.next(), row.nextOptional(), row.next(), row.next(), row.nextOptional(), row.nextOptional(),
             row.nextOptional(), row.nextOptional(), row.nextOptional()}};
}

/// Reads one capture out of the tables.
class CaptureLoader {
public:
    CaptureLoader(const sql::Database& database, const CaptureEntry& entry)
        : database_(database), entry_(entry), selectString_(database.prepare("SELECT text FROM strings WHERE id = ?")),
          builder_(readInfo()) {}

    Result<CapturePtr> load(Progress& progress) && {
        auto rows =
            selectRuns("regions", "allocation_offset, file_offset, thread_id, flags, state_id, kind_id, role_id, "
                                  "protection_id, allocation_protection_id, owner_id, label_id, section_id");
        auto counters = database_.prepare("SELECT * FROM counters WHERE number = ? ORDER BY start");
        std::optional<std::pair<Address, Counters>> pending = nextCounters(counters.with(entry_.number));
        for (std::size_t count = 0; rows.step(); ++count) {
            if (progress.cancelled()) {
                return failCancelled();
            }
            progress.report(count, entry_.figures.regionCount);
            const Region region = regionFrom(rows);
            const bool counted = pending && pending->first == region.range.start;
            builder_.add(region, counted ? pending->second : Counters());
            if (counted) {
                pending = nextCounters(counters);
            }
        }
        for (auto modules =
                 selectRuns("modules", "path_id, flags, preferred_base, version_id, company_id, description_id");
             modules.step();) {
            builder_.add(moduleFrom(modules));
        }
        auto capture = std::move(builder_).finish();
        if (!capture) {
            throw Damage(fmt::format("in capture {}, {}", entry_.number, capture.error().message));
        }
        // SQLite has no checksums, but the stored figures serve as one.
        if (summarize(**capture).figures != entry_.figures) {
            throw Damage(fmt::format("the regions of capture {} do not add up to its recorded totals", entry_.number));
        }
        return capture;
    }

private:
    struct StoredString {
        std::string text;
        StringId id = StringId::None;
    };

    CaptureInfo readInfo() {
        auto row = database_.prepare(
            "SELECT process_id, keyframe, limits_id, floor, ceiling, page_size, granularity, stack_guard_gap, "
            "address_space, data, stack, limits.mapping_count, commit_bytes, data_bytes, system_commit_bytes "
            "FROM snapshots JOIN limits ON limits.id = limits_id WHERE number = ?");
        if (!row.with(entry_.number).step()) {
            throw Damage(fmt::format("capture {} has no limits", entry_.number));
        }
        processId_ = row.next();
        keyframe_ = row.next();
        const std::uint64_t limitsId = row.next();
        CaptureInfo info{entry_.process,
                         entry_.time,
                         {row.next(),
                          row.next(),
                          row.next(),
                          row.next(),
                          row.next(),
                          {},
                          row.nextOptional(),
                          row.nextOptional(),
                          row.nextOptional(),
                          row.nextOptional(),
                          row.nextOptional()},
                         {entry_.figures.mappingCount, row.nextOptional(), row.nextOptional()}};

        auto windows =
            database_.prepare("SELECT start, size FROM search_windows WHERE limits_id = ? ORDER BY 1, 2 LIMIT ?");
        for (windows.with(limitsId, mostSearchWindows); windows.step();) {
            info.limits.searchWindows.push_back(rangeFrom(windows));
        }
        auto warnings = database_.prepare("SELECT text_id FROM warnings WHERE number = ? ORDER BY position");
        for (warnings.with(entry_.number); warnings.step();) {
            info.warnings.push_back(readString(warnings.next()));
        }
        return info;
    }

    sql::Statement selectRuns(std::string_view table, std::string_view columns) const {
        auto rows = database_.prepare(
            fmt::format("SELECT start, size, {} FROM {} WHERE process_id = ?1 AND first_capture BETWEEN ?2 AND ?3 "
                        "AND (gone_at IS NULL OR gone_at > ?3) ORDER BY start",
                        columns, table));
        rows.with(processId_, keyframe_, entry_.number);
        return rows;
    }

    static Range rangeFrom(sql::Statement& row) {
        const Address start = row.next();
        return {start, start + row.next()};
    }

    static std::optional<std::pair<Address, Counters>> nextCounters(sql::Statement& rows) {
        if (!rows.step()) {
            return std::nullopt;
        }
        rows.next();
        std::pair<Address, Counters> result(rows.next(), {});
        for (const Counter counter : allOf<Counter>()) {
            if (const auto value = rows.nextOptional()) {
                result.second.set(counter, *value);
            }
        }
        return result;
    }

    Region regionFrom(sql::Statement& row) {
        Region region{.range = rangeFrom(row)};
        region.allocationBase = region.range.start - row.next();
        region.fileOffset = row.next();
        region.threadId = row.next<std::uint32_t>();
        const auto flags = row.next<std::int64_t>();
        region.shared = (flags & region_flags::shared) != 0;
        region.ownerIsFile = (flags & region_flags::ownerIsFile) != 0;
        region.growsDown = (flags & region_flags::growsDown) != 0;
        region.state = requiredEnum<State>(lookUp(row).text);
        region.kind = requiredEnum<Kind>(lookUp(row).text);
        region.role = requiredEnum<Role>(lookUp(row).text);
        region.protection = protectionFrom(row);
        region.allocationProtection = protectionFrom(row);
        region.owner = stringFrom(row).id;
        region.label = stringFrom(row).id;
        region.section = stringFrom(row).id;
        return region;
    }

    Module moduleFrom(sql::Statement& row) {
        Module module{rangeFrom(row), stringFrom(row).id};
        const auto flags = row.next<std::int64_t>();
        const Address preferredBase = row.next();
        module.isSystem = (flags & module_flags::isSystem) != 0;
        if ((flags & module_flags::knowsPreferredBase) != 0) {
            module.preferredBase = preferredBase;
        }
        if ((flags & module_flags::knowsAslr) != 0) {
            module.aslr = (flags & module_flags::aslr) != 0;
        }
        module.version = stringFrom(row).id;
        module.company = stringFrom(row).id;
        module.description = stringFrom(row).id;
        return module;
    }

    std::optional<Protection> protectionFrom(sql::Statement& row) {
        const std::string& text = lookUp(row).text;
        return text.empty() ? std::nullopt : std::optional(required(parseProtection(text), text));
    }

    /// As lookUp(), for text that the capture keeps.
    const StoredString& stringFrom(sql::Statement& row) {
        StoredString& stored = lookUp(row);
        if (stored.id == StringId::None && !stored.text.empty()) {
            stored.id = builder_.intern(stored.text);
        }
        return stored;
    }

    StoredString& lookUp(sql::Statement& row) {
        const auto [entry, isNew] = strings_.try_emplace(row.next());
        if (isNew && entry->first != 0) {
            entry->second.text = readString(entry->first);
        }
        return entry->second;
    }

    std::string readString(std::uint64_t id) {
        if (!selectString_.with(id).step()) {
            throw Damage(fmt::format("string {} is missing", id));
        }
        return selectString_.nextText();
    }

    const sql::Database& database_;
    const CaptureEntry& entry_;
    sql::Statement selectString_;
    std::uint64_t processId_ = 0;
    std::uint64_t keyframe_ = 0;
    std::unordered_map<std::uint64_t, StoredString> strings_;
    CaptureBuilder builder_;
};

} // namespace

CaptureReader::CaptureReader(sql::Database database, std::string name)
    : database_(std::move(database)), name_(std::move(name)) {
    // A file could define a view, of any cost, under the name of a table.
    sqlite3_db_config(database_.handle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(database_.handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_drop_modules(database_.handle(), nullptr);
    sqlite3_limit(database_.handle(), SQLITE_LIMIT_LENGTH, longestValue);
    database_.execute("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON");

    auto file = database_.prepare("SELECT finished FROM file");
    finished_ = file.step() && file.next() != 0;
    auto rows = database_.prepare(
        "SELECT number, title, time, os, host, pid, start_time, bits, name, user, command_line, large_address_aware, "
        "detail, region_count, "
        "module_count, mapping_count, used_bytes, committed_bytes, resident_bytes, free_bytes, unusable_bytes, "
        "largest_free_bytes, largest_usable_bytes FROM snapshots JOIN processes ON processes.id = process_id "
        "ORDER BY number");
    while (rows.step()) {
        entries_.push_back(entryFrom(rows));
    }
    if (entries_.empty()) {
        throw Damage("it holds no capture");
    }
}

Result<CaptureReader> CaptureReader::open(const std::filesystem::path& path) {
    const std::string name = toUtf8(path);
    std::error_code error;
    if (std::filesystem::is_directory(path, error)) {
        return fail(Cause::BadInput, fmt::format("{} is a folder.", name));
    }
    std::ifstream stream(path, std::ios::binary);
    if (!stream) {
        const int reason = errno;
        return fail(reason == ENOENT ? Cause::NotFound : Cause::System,
                    fmt::format("Cannot open {}: {}.", name, std::generic_category().message(reason)));
    }
    const Bytes size = std::filesystem::file_size(path, error);
    if (error) {
        return read(stream, name);
    }
    std::string header;
    readMore(stream, header, fileHeaderSize);
    return checkFileHeader(name, header, size).and_then([&] {
        return guarded(name, [&]() -> Result<CaptureReader> {
            return CaptureReader({toUtf8(std::filesystem::absolute(path, error)), sql::Database::Mode::ReadOnly}, name);
        });
    });
}

Result<CaptureReader> CaptureReader::read(std::istream& stream, std::string name) {
    std::string bytes;
    readMore(stream, bytes, fileHeaderSize);
    if (const auto header = checkFileHeader(name, bytes, std::nullopt); !header) {
        return fail(header.error());
    }
    while (readMore(stream, bytes, mebibyte)) {
        if (bytes.size() > largestStream) {
            return fail(Cause::BadInput, fmt::format("{} is longer than 1 GiB.", name),
                        "Save it to a file and open that.");
        }
    }
    return checkFileHeader(name, bytes, bytes.size()).and_then([&] {
        return guarded(name, [&]() -> Result<CaptureReader> {
            auto database = sql::Database::inMemory();
            auto* const copy = static_cast<unsigned char*>(sqlite3_malloc64(bytes.size()));
            if (!copy) {
                throw std::bad_alloc();
            }
            std::ranges::copy(bytes, copy);
            const auto size = static_cast<sqlite3_int64>(bytes.size());
            sqlite3_deserialize(database.handle(), "main", copy, size, size,
                                SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY);
            return CaptureReader(std::move(database), name);
        });
    });
}

Result<CapturePtr> CaptureReader::load(const CaptureEntry& entry, Progress& progress) const {
    return guarded(name_, [&] { return CaptureLoader(database_, entry).load(progress); });
}

} // namespace fragscope

#include "engine/store/reader/capture_reader.h"

#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/store/database/file_header.h"
#include "engine/store/database/schema.h"
#include "engine/store/database/write_ahead_log.h"
#include "engine/store/reader/capture_loader.h"
#include "engine/store/writer/file_composer.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace fragscope {
namespace {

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

CaptureEntry entryFrom(sql::Statement& row) {
    // A braced list is evaluated left to right, which matches the order of the columns.
    CaptureEntry entry{row.next<std::size_t>(),
                       row.nextText(),
                       row.nextOptional<Timestamp>(),
                       {requiredEnum<Os>(row.nextText()),
                        row.nextText(),
                        row.nextOptional<Pid>(),
                        row.nextOptional(),
                        row.nextOptional<int>(),
                        row.nextText(),
                        row.nextText(),
                        {},
                        row.nextOptional<bool>(),
                        {},
                        row.nextOptional<Pid>(),
                        row.nextOptional<bool>()},
                       requiredEnum<Detail>(row.nextText()),
                       {row.next<std::size_t>(), row.next<std::size_t>(), row.nextOptional(), row.next(), row.next(),
                        row.nextOptional(), row.nextOptional(), row.nextOptional(), row.nextOptional(),
                        row.nextOptional()},
                       row.next<std::size_t>()};
    entry.readings = readingsOf(entry.figures);
    row.next();
    for (const Gauge gauge : memoryGauges) {
        entry.readings[gauge] = row.nextOptional();
    }
    return entry;
}

} // namespace

CaptureReader::CaptureReader(sql::Database database, std::string name)
    : database_(std::move(database)), name_(std::move(name)) {
    database_.distrust();
    readNewEntries();
    const std::uint64_t version = versionOf(database_);
    hasSamples_ = version >= 2 && database_.prepare("SELECT 1 FROM samples LIMIT 1").step();
    holdsCommandLines_ = database_.prepare("SELECT 1 FROM processes WHERE command_line <> ''").step();
    if (version >= 3) {
        for (auto row = database_.prepare(fmt::format("SELECT {} FROM trace", recordingColumn(database_)));
             row.step();) {
            traces_.insert(row.next());
        }
    }
    if (version >= 4) {
        readListed();
    }
    if (entries_.empty() && !hasSamples_) {
        throw Damage(finished_ ? "it holds no capture"
                               : "it holds no capture, and if it is a copy of a recording, its -wal file is missing");
    }
}

void CaptureReader::readNewEntries() {
    // The flag is read first: if it is set, the query below sees every row.
    auto file = database_.prepare("SELECT finished FROM file");
    finished_ = file.step() && file.next() != 0;
    const bool hasMemory = versionOf(database_) >= 6;
    auto rows = database_.prepare(fmt::format(
        "SELECT number, title, time, os, host, pid, start_time, bits, name, user, large_address_aware, {}, detail, "
        "region_count, module_count, mapping_count, used_bytes, committed_bytes, resident_bytes, free_bytes, "
        "unusable_bytes, largest_free_bytes, largest_usable_bytes, {}{} FROM snapshots "
        "JOIN processes ON processes.id = process_id {} WHERE number > ? ORDER BY number",
        hasMemory ? "parent_pid, is_fork" : "NULL, NULL", recordingColumn(database_),
        hasMemory ? ", memory_figures.*" : "", hasMemory ? "LEFT JOIN memory_figures USING (number)" : ""));
    for (rows.with(entries_.empty() ? 0 : entries_.back().number); rows.step();) {
        entries_.push_back(entryFrom(rows));
    }
}

void CaptureReader::readListed() {
    for (auto row = database_.prepare("SELECT number, is_pinned, side FROM listed ORDER BY position"); row.step();) {
        const ListedCapture capture{row.next<std::size_t>(), row.next() != 0, row.nextOptional()};
        if (!std::ranges::binary_search(entries_, capture.number, {}, &CaptureEntry::number)) {
            throw Damage(fmt::format("it lists a capture {} that it does not hold", capture.number));
        }
        listed_.push_back(capture);
    }
}

Result<void> CaptureReader::catchUp() {
    return guarded(name_, [this] {
        readNewEntries();
        return Result<void>();
    });
}

Result<bool> CaptureReader::readSamples(SampleCursor& cursor, std::size_t count,
                                        const std::function<void(Sample)>& take) const {
    return guarded(name_, [&] { return Result<bool>(cursor.readMore(database_, count, take)); });
}

Result<CaptureReader> CaptureReader::open(const std::filesystem::path& path) {
    const std::string name = toUtf8(path);
    auto stream = openToRead(path);
    if (!stream) {
        return fail(stream.error());
    }
    std::error_code error;
    const Bytes size = std::filesystem::file_size(path, error);
    if (error) {
        // A pipe, which SQLite cannot read.
        return readRest(*stream, {}, name).and_then([&](const std::string& bytes) { return fromBytes(bytes, name); });
    }
    return checkFileHeader(name, readUpTo(*stream, fileHeaderSize), size).and_then([&] {
        return guarded(name, [&]() -> Result<CaptureReader> { return CaptureReader(openWithOwnLog(path), name); });
    });
}

Result<CaptureReader> CaptureReader::fromBytes(std::string_view bytes, const std::string& name) {
    return checkFileHeader(name, bytes, bytes.size()).and_then([&] {
        return guarded(name, [&]() -> Result<CaptureReader> {
            auto database = sql::Database::inMemory();
            auto* const copy = static_cast<unsigned char*>(sqlite3_malloc64(bytes.size()));
            if (!copy) {
                throw std::bad_alloc();
            }
            std::ranges::copy(bytes, copy);
            // A database in memory cannot have a write-ahead log.
            for (const std::size_t offset : journalModeOffsets) {
                copy[offset] = plainJournalMode;
            }
            const auto size = static_cast<sqlite3_int64>(bytes.size());
            sqlite3_deserialize(database.handle(), "main", copy, size, size,
                                SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY);
            return CaptureReader(std::move(database), name);
        });
    });
}

Result<CapturePtr> CaptureReader::load(const CaptureEntry& entry, Progress& progress) const {
    return guarded(name_, [&] { return loadCapture(database_, entry, progress); });
}

Result<std::ptrdiff_t> CaptureReader::copyInto(FileComposer& file, std::size_t recording, Contents contents,
                                               Progress& progress) const {
    return file.addRecording(database_, recording, contents, progress);
}

Result<TraceKey> CaptureReader::traceOf(const CaptureEntry& entry) const {
    return guarded(name_, [&] {
        return Result<TraceKey>(traceOfCapture(database_, entry.recording, entry.process.pid, entry.number));
    });
}

Result<std::vector<TracedPeak>> CaptureReader::peaks() const {
    return guarded(name_, [&] { return Result<std::vector<TracedPeak>>(peaksIn(database_)); });
}

Result<TracePtr> CaptureReader::loadTrace(TraceLoader& loader) const {
    return guarded(name_, [&] { return Result<TracePtr>(loader.load(database_)); });
}

Result<void> CaptureReader::readEvents(EventCursor& cursor, std::size_t captureNumber, const EventTaker& take,
                                       Progress& progress) const {
    return guarded(name_, [&] { return cursor.readUpTo(database_, captureNumber, take, progress); });
}

} // namespace fragscope

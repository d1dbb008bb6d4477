#include "engine/store/database/write_ahead_log.h"

#include "engine/os/file_system.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/store/database/file_header.h"
#include "engine/store/database/schema.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <random>
#include <tuple>

namespace fragscope {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Mode = sql::Database::Mode;

/// A copy of the file without its log is at most this far behind, and so is the disk after a power cut.
constexpr std::chrono::seconds checkpointInterval(5);
constexpr int mostBytesInLog = 4 << 20;

fs::path logOf(const fs::path& path) {
    return fs::path(path) += "-wal";
}

Bytes sizeOrZero(const fs::path& path) {
    std::error_code absent;
    const Bytes size = fs::file_size(path, absent);
    return absent ? 0 : size;
}

/// Before format version 4, only `isFinished` is known and the rest is 0.
struct Stamp {
    bool isFinished = false;
    std::uint64_t key = 0;
    std::uint64_t commits = 0;
    /// The log holds all the commits after this one.
    std::uint64_t commitsBeforeLog = 0;
};

/// Empty if the database is damaged.
std::optional<Stamp> stampIn(const sql::Database& database) {
    try {
        auto row = database.prepare(
            fmt::format("SELECT finished, {} FROM file",
                        versionOf(database) >= 4 ? "log_key, commits, commits_before_log" : "0, 0, 0"));
        return row.step() ? std::optional(Stamp{row.next() != 0, row.next(), row.next(), row.next()}) : std::nullopt;
    } catch (const sql::Failure& failure) {
        if (failure.code() == SQLITE_CORRUPT || failure.code() == SQLITE_NOTADB || failure.code() == SQLITE_ERROR) {
            return std::nullopt;
        }
        throw;
    }
}

sql::Database openUntrusted(const fs::path& path, Mode mode) {
    sql::Database database(toUtf8(path), mode);
    database.distrust();
    return database;
}

/// Returns the database and its stamp.
std::pair<sql::Database, std::optional<Stamp>> openThroughLog(const fs::path& path) {
    const auto open = [&path](Mode mode) {
        sql::Database database = openUntrusted(path, mode);
        const auto stamp = stampIn(database);
        return std::pair(std::move(database), stamp);
    };
    try {
        return open(Mode::ReadOnly);
    } catch (const sql::Failure& failure) {
        // The recording's folder is not writable. No writer is active, or SQLite's helper files would exist.
        if (failure.code() != SQLITE_READONLY && failure.code() != SQLITE_CANTOPEN) {
            throw;
        }
    }
    return open(sizeOrZero(logOf(path)) > 0 ? Mode::Abandoned : Mode::FileAlone);
}

/// This reads the entire file, so it is only for files of the format versions that have no stamp.
bool isSound(const sql::Database& database) {
    try {
        auto verdict = database.prepare("PRAGMA quick_check(1)");
        return verdict.step() && verdict.nextText() == "ok";
    } catch (const sql::Failure&) {
        return false;
    }
}

bool mayHaveALog(const fs::path& path) {
    const std::string header = headOf(path, fileHeaderSize);
    return header.size() == fileHeaderSize && header[journalModeOffsets[0]] != plainJournalMode;
}

} // namespace

sql::Database openWithOwnLog(const fs::path& givenPath) {
    const fs::path path = resolvedPath(givenPath).value_or(givenPath);
    // A complete file is never written again, only replaced. A log that appears later belongs to its replacement.
    const auto alone = [&path] { return openUntrusted(path, Mode::FileAlone); };
    if (!mayHaveALog(path) || stampIn(alone()).value_or(Stamp()).isFinished) {
        return alone();
    }
    // A recorder may be committing, so the log's stamp is read both before and after the file's own.
    auto [database, earlier] = openThroughLog(path);
    const auto own = stampIn(alone());
    const auto later = stampIn(database);
    const bool isUnstamped = own && own->key == 0 && sizeOrZero(logOf(path)) > 0;
    if (isUnstamped && !isSound(database) && isSound(alone())) {
        return alone();
    }
    const bool logContinuesFile = own && earlier && later && own->key == later->key &&
                                  earlier->commitsBeforeLog <= own->commits && own->commits <= later->commits;
    // A file can be unreadable by itself while a checkpoint is half done.
    return logContinuesFile || !own ? std::move(database) : alone();
}

LogKeeper::LogKeeper() {
    std::random_device random;
    key_ = std::uint64_t{random()} << 31 ^ random();
}

void LogKeeper::attach(const sql::Database& database) {
    commitsInFile_ = commits_;
    lastCheckpoint_ = Clock::now();
    auto pageSize = database.prepare("PRAGMA page_size");
    mostPagesInLog_ = pageSize.step() ? mostBytesInLog / pageSize.next<int>() : 0;
    // This hook replaces SQLite's automatic checkpoints, which the stamps would not record.
    const auto notePages = [](void* pages, sqlite3*, const char*, int count) {
        *static_cast<int*>(pages) = count;
        return SQLITE_OK;
    };
    sqlite3_wal_hook(database.handle(), notePages, &pagesInLog_);
}

void LogKeeper::stamp(sql::Database& database) {
    database.reused("UPDATE file SET log_key = ?, commits = ?, commits_before_log = ?")
        .with(key_, ++commits_, commitsInFile_)
        .step();
}

void LogKeeper::checkpointIfDue(const sql::Database& database) {
    if (pagesInLog_ < mostPagesInLog_ && Clock::now() - lastCheckpoint_ < checkpointInterval) {
        return;
    }
    lastCheckpoint_ = Clock::now();
    auto outcome = database.prepare("PRAGMA wal_checkpoint(PASSIVE)");
    outcome.step();
    const bool wasBusy = outcome.next() != 0;
    const std::uint64_t inLog = outcome.next();
    if (const std::uint64_t copied = outcome.next(); !wasBusy && copied == inLog) {
        commitsInFile_ = commits_;
    }
}

Bytes sizeWithLog(const fs::path& path) {
    return sizeOrZero(path) + sizeOrZero(logOf(path));
}

void discardLogOf(const fs::path& path) {
    discardFile(logOf(path));
    discardFile(fs::path(path) += "-shm");
}

void discardWithLog(const fs::path& path) {
    discardFile(path);
    discardLogOf(path);
}

std::error_code moveWithLog(const fs::path& from, const fs::path& to) {
    if (const std::error_code error = moveOver(from, to)) {
        return error;
    }
    discardLogOf(to);
    if (const std::error_code error =
            sizeOrZero(logOf(from)) > 0 ? moveOver(logOf(from), logOf(to)) : std::error_code()) {
        // The first error is the one to report.
        std::ignore = moveOver(to, from);
        return error;
    }
    discardLogOf(from);
    return {};
}

} // namespace fragscope

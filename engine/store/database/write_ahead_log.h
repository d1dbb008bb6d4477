#pragma once

#include "engine/base/range.h"
#include "engine/store/database/sqlite.h"

#include <chrono>
#include <filesystem>

namespace fragscope {

// A growing recording keeps its last commits in SQLite's write-ahead log, FILE-wal. SQLite applies any log of that
// name, even one that a killed recorder left beside what is now another file. So each commit writes a stamp to the
// table "file", and a reader uses the log only if the log's stamp continues the file's.

/// Opens an untrusted capture file to read. Throws sql::Failure.
sql::Database openWithOwnLog(const std::filesystem::path& path);

/// The writer's side: it stamps commits, and copies the log into the file often enough. Throws sql::Failure.
class LogKeeper {
public:
    LogKeeper();
    LogKeeper(const LogKeeper&) = delete;
    LogKeeper& operator=(const LogKeeper&) = delete;
    ~LogKeeper() = default;

    /// The database file itself must hold every commit so far. The connection must not outlive this object.
    void attach(const sql::Database& database);
    /// Call this within each transaction.
    void stamp(sql::Database& database);
    /// Call this after each commit.
    void checkpointIfDue(const sql::Database& database);

private:
    std::uint64_t key_;
    std::uint64_t commits_ = 0;
    std::uint64_t commitsInFile_ = 0;
    int pagesInLog_ = 0;
    int mostPagesInLog_ = 0;
    std::chrono::steady_clock::time_point lastCheckpoint_;
};

Bytes sizeWithLog(const std::filesystem::path& path);
void discardLogOf(const std::filesystem::path& path);
void discardWithLog(const std::filesystem::path& path);
std::error_code moveWithLog(const std::filesystem::path& from, const std::filesystem::path& to);

} // namespace fragscope

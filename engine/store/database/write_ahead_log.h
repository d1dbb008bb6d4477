#pragma once

#include "engine/base/range.h"
#include "engine/store/database/sqlite.h"

#include <chrono>
#include <filesystem>

namespace fragscope {

// A growing recording keeps its last commits in SQLite's write-ahead log, FILE-wal. SQLite applies any log of that
// name, also one that a killed recorder left beside what is now another file. So each commit stamps the table "file",
// and a reader takes the log only if its stamp continues the file's own.

/// Opens an untrusted capture file to read. Throws sql::Failure.
sql::Database openWithOwnLog(const std::filesystem::path& path);

/// The writer's side: it stamps commits, and copies the log into the file often enough. Throws sql::Failure.
class LogKeeper {
public:
    LogKeeper();
    LogKeeper(const LogKeeper&) = delete;
    LogKeeper& operator=(const LogKeeper&) = delete;
    ~LogKeeper() = default;

    /// For a connection whose file holds every commit so far. It must not outlive this.
    void attach(const sql::Database& database);
    /// Within each transaction.
    void stamp(sql::Database& database);
    /// After each commit.
    void checkpointIfDue(const sql::Database& database);

private:
    std::uint64_t key_;
    std::uint64_t commits_ = 0;
    std::uint64_t commitsInFile_ = 0;
    int pagesInLog_ = 0;
    std::chrono::steady_clock::time_point lastCheckpoint_;
};

Bytes sizeWithLog(const std::filesystem::path& path);
void discardLogOf(const std::filesystem::path& path);
void discardWithLog(const std::filesystem::path& path);
std::error_code moveWithLog(const std::filesystem::path& from, const std::filesystem::path& to);

} // namespace fragscope

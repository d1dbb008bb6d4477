#pragma once

#include "engine/model/sample.h"
#include "engine/store/database/sqlite.h"

#include <functional>
#include <map>

namespace fragscope {

// A process gets a row only when its readings change, and a last row when it has exited. Both classes keep only the
// running processes in memory, and throw sql::Failure.

class SampleWriter {
public:
    /// Like CaptureWriter, this keeps no prepared statement, so the database may be reopened between calls.
    explicit SampleWriter(sql::Database& database) : database_(database) {}

    void append(const Sample& sample);

private:
    struct Written {
        std::int64_t id = 0;
        Readings<Gauge> readings;
    };

    void writeRow(std::int64_t sample, const Written& process, bool running);

    sql::Database& database_;
    std::map<std::string, std::map<ProcessKey, Written>> byHost_;
};

/// Remembers how far it has read, so that it can follow a file that is being written.
class SampleCursor {
public:
    /// Reads up to `count` more samples in one short transaction. False if there was none.
    bool readMore(const sql::Database& database, std::size_t count, const std::function<void(Sample)>& take);

private:
    std::int64_t lastRead_ = 0;
    std::size_t recording_ = 0;
    std::map<std::string, std::map<std::int64_t, ProcessSample>> byHost_;
};

} // namespace fragscope

#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/store/database/sqlite.h"
#include "engine/store/database/trace_coding.h"

namespace fragscope {

// Both can follow a file that is being written, and throw Damage and sql::Failure.

class TraceLoader {
public:
    explicit TraceLoader(std::size_t recording) : recording_(recording) {}

    /// The same as last time if the file's has not changed.
    TracePtr load(const sql::Database& database);

private:
    std::size_t recording_;
    TracePtr trace_;
    std::uint64_t revision_ = 0;
};

/// A place in one stream of events.
class EventCursor {
public:
    EventCursor(std::size_t recording, Stream stream) : recording_(recording), stream_(stream) {}

    /// If it is cancelled, it stops between two chunks and can go on from there.
    Result<void> readUpTo(const sql::Database& database, std::size_t captureNumber, const EventTaker& take,
                          Progress& progress);
    /// Whether it has handed over events that come after that capture.
    bool isPast(std::size_t captureNumber) const { return nextCapture_ > captureNumber; }

private:
    std::size_t recording_;
    Stream stream_;
    std::int64_t lastChunk_ = 0;
    std::size_t nextCapture_ = 0;
};

} // namespace fragscope

#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/store/database/sqlite.h"
#include "engine/store/database/trace_coding.h"

namespace fragscope {

// Both classes can follow a file that is being written, and throw Damage and sql::Failure.

class TraceLoader {
public:
    explicit TraceLoader(std::size_t recording) : recording_(recording) {}

    /// Returns the same object as last time if the trace in the file has not changed.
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

    /// A cancelled read stops between two chunks, and a later call continues from there.
    Result<void> readUpTo(const sql::Database& database, std::size_t captureNumber, const EventTaker& take,
                          Progress& progress);
    /// Whether the cursor has already read events that come after that capture.
    bool isPast(std::size_t captureNumber) const { return nextCapture_ > captureNumber; }

private:
    std::size_t recording_;
    Stream stream_;
    std::int64_t lastChunk_ = 0;
    std::size_t nextCapture_ = 0;
};

} // namespace fragscope

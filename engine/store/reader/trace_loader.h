#pragma once

#include "engine/base/pid.h"
#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/store/database/sqlite.h"
#include "engine/store/database/trace_coding.h"

namespace fragscope {

// All of this can follow a file that is being written, and throws Damage and sql::Failure.

/// One traced process of a file.
struct TraceKey {
    std::size_t recording = 0;
    std::size_t member = 0;

    friend bool operator==(TraceKey, TraceKey) = default;
};

/// The process that the capture with this pid and number is of.
TraceKey traceOfCapture(const sql::Database& database, std::size_t recording, std::optional<Pid> pid,
                        std::size_t number);

struct TracedPeak {
    std::size_t captureNumber = 0;
    bool hasFailures = false;
};

/// One for each process whose heap was traced, the largest first.
std::vector<TracedPeak> peaksIn(const sql::Database& database);

class TraceLoader {
public:
    explicit TraceLoader(TraceKey key) : key_(key) {}

    /// Returns the same object as last time if the trace in the file has not changed.
    TracePtr load(const sql::Database& database);

private:
    TraceKey key_;
    TracePtr trace_;
    std::uint64_t revision_ = 0;
};

/// A place in one stream of events.
class EventCursor {
public:
    EventCursor(TraceKey key, Stream stream) : key_(key), stream_(stream) {}

    /// A cancelled read stops between two chunks, and a later call continues from there.
    Result<void> readUpTo(const sql::Database& database, std::size_t captureNumber, const EventTaker& take,
                          Progress& progress);
    /// Whether the cursor has already read events that come after that capture.
    bool isPast(std::size_t captureNumber) const { return nextCapture_ > captureNumber; }

private:
    TraceKey key_;
    Stream stream_;
    std::int64_t lastChunk_ = 0;
    std::size_t nextCapture_ = 0;
};

} // namespace fragscope

#pragma once

#include "engine/analysis/summary.h"
#include "engine/model/progress.h"
#include "engine/model/result.h"
#include "engine/store/sample_tables.h"
#include "engine/store/trace_loader.h"

#include <filesystem>

namespace fragscope {

/// An open .fragscope file. It is only read, and nothing in it is trusted or run.
class CaptureReader {
public:
    static Result<CaptureReader> open(const std::filesystem::path& path);
    static Result<CaptureReader> fromBytes(std::string_view bytes, const std::string& name);

    /// In the file's order. Only a recording of figures has none.
    const std::vector<CaptureEntry>& entries() const { return entries_; }
    /// False if its writer never closed it, so that captures may be missing from the end.
    bool finished() const { return finished_; }

    bool hasSamples() const { return hasSamples_; }
    /// Adds what has been written since.
    Result<void> catchUp();
    /// False if there was none left.
    Result<bool> readSamples(SampleCursor& cursor, std::size_t count, const std::function<void(Sample)>& take) const;

    /// `entry` is one of entries().
    Result<CapturePtr> load(const CaptureEntry& entry, Progress& progress) const;

    bool hasTrace() const { return hasTrace_; }
    /// As it stands in the file now. There must be one.
    Result<TracePtr> loadTrace();
    /// Hands over the events that follow the cursor, up to that capture.
    Result<void> readEvents(EventCursor& cursor, std::size_t captureNumber, const EventTaker& take,
                            Progress& progress) const;

private:
    CaptureReader(sql::Database database, std::string name);

    void readNewEntries();

    sql::Database database_;
    std::string name_;
    std::vector<CaptureEntry> entries_;
    bool finished_ = false;
    bool hasSamples_ = false;
    bool hasTrace_ = false;
    TraceLoader traceLoader_;
};

} // namespace fragscope

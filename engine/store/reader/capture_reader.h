#pragma once

#include "engine/analysis/usage/summary.h"
#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/model/contents.h"
#include "engine/store/database/listed_capture.h"
#include "engine/store/database/sample_tables.h"
#include "engine/store/reader/trace_loader.h"

#include <filesystem>
#include <set>

namespace fragscope {

class FileComposer;

/// An open .fragscope file. It is only read, and nothing in it is trusted or run.
class CaptureReader {
public:
    static Result<CaptureReader> open(const std::filesystem::path& path);
    static Result<CaptureReader> fromBytes(std::string_view bytes, const std::string& name);

    /// In the file's order. Empty only for a recording that holds samples and no captures.
    const std::vector<CaptureEntry>& entries() const { return entries_; }
    /// False if its writer never closed it, so that captures may be missing from the end.
    bool finished() const { return finished_; }

    /// The window's list, if the window saved the file. Each is one of entries().
    const std::vector<ListedCapture>& listed() const { return listed_; }
    bool holdsCommandLines() const { return holdsCommandLines_; }

    bool hasSamples() const { return hasSamples_; }
    /// Adds the entries that have been written since the last read.
    Result<void> catchUp();
    /// Returns false if no sample was left.
    Result<bool> readSamples(SampleCursor& cursor, std::size_t count, const std::function<void(Sample)>& take) const;

    /// `entry` is one of entries().
    Result<CapturePtr> load(const CaptureEntry& entry, Progress& progress) const;

    /// As FileComposer::addRecording().
    Result<std::ptrdiff_t> copyInto(FileComposer& file, std::size_t recording, Contents contents,
                                    Progress& progress) const;

    bool isTrace(std::size_t recording) const { return traces_.contains(recording); }
    /// `entry` is part of a trace.
    Result<TraceKey> traceOf(const CaptureEntry& entry) const;
    /// As peaksIn().
    Result<std::vector<TracedPeak>> peaks() const;
    /// Loads the trace as it stands in the file now.
    Result<TracePtr> loadTrace(TraceLoader& loader) const;
    /// Passes the events from the cursor up to capture `captureNumber` to `take`.
    Result<void> readEvents(EventCursor& cursor, std::size_t captureNumber, const EventTaker& take,
                            Progress& progress) const;

private:
    CaptureReader(sql::Database database, std::string name);

    void readNewEntries();
    void readListed();

    sql::Database database_;
    std::string name_;
    std::vector<CaptureEntry> entries_;
    bool finished_ = false;
    bool hasSamples_ = false;
    bool holdsCommandLines_ = false;
    std::vector<ListedCapture> listed_;
    std::set<std::size_t> traces_;
};

} // namespace fragscope

#pragma once

#include "engine/model/contents.h"
#include "engine/model/sample.h"
#include "engine/store/output/output_file.h"

namespace fragscope {

struct TraceBatch;

/// A capture file that grows. It is a draft until it holds its first round, and only then replaces an old file. From
/// then on, others can read it, and whatever append() has accepted survives a kill or a full disk.
class RecordingWriter {
public:
    /// Larger database pages need fewer calls to write megabytes, but take more space for each commit.
    RecordingWriter(OutputFile output, Contents contents, Bytes pageSize = 4 * kibibyte);
    RecordingWriter(const RecordingWriter&) = delete;
    RecordingWriter& operator=(const RecordingWriter&) = delete;
    ~RecordingWriter();

    /// All or nothing. After a failure, only finish() may be called. A round of a trace counts as a first round only
    /// if it has a capture, or if there is no old file.
    Result<void> append(const Sample& sample, std::span<const TitledCapture> captures = {},
                        const TraceBatch* trace = nullptr);
    Result<void> append(const TraceBatch& trace);
    /// Marks the recording as complete, and makes it a single file again unless a reader prevents that.
    Result<void> finish();

    const OutputFile& output() const { return output_; }
    bool isPublished() const { return isPublished_; }
    /// Counts only committed captures.
    std::size_t captureCount() const { return captureCount_; }
    /// Includes the write-ahead log.
    Bytes size() const;

private:
    struct Open;

    Result<void> commit(const std::function<void()>& write, std::size_t captureCount, bool isARound);
    Result<void> startDraft();
    Result<void> publish();
    Error failure(std::string_view cause) const;

    OutputFile output_;
    Contents contents_;
    Bytes pageSize_;
    std::unique_ptr<Open> open_;
    bool isPublished_ = false;
    std::size_t captureCount_ = 0;
};

} // namespace fragscope

#pragma once

#include "engine/model/result.h"
#include "engine/model/sample.h"

#include <filesystem>
#include <functional>

namespace fragscope {

class TraceWriter;

/// A capture file that grows. Others can read it meanwhile, and whatever append() has accepted survives a kill or a
/// full disk.
class RecordingWriter {
public:
    /// An old file there is replaced at the first append(), once there is something to put in its place.
    /// Larger pages take fewer calls to write megabytes, and more room for each commit.
    explicit RecordingWriter(std::filesystem::path path, Bytes pageSize = 4 * kibibyte);
    RecordingWriter(const RecordingWriter&) = delete;
    RecordingWriter& operator=(const RecordingWriter&) = delete;
    ~RecordingWriter();

    /// All or nothing. After a failure, only finish() may be called.
    Result<void> append(const Sample& sample, std::span<const TitledCapture> captures = {},
                        TraceWriter* trace = nullptr);
    /// What the trace has gathered since it was last written.
    Result<void> append(TraceWriter& trace);
    std::size_t captureCount() const { return captureCount_; }
    /// Marks it as whole, and makes it a single file again unless a reader prevents that.
    Result<void> finish();

    /// With its log.
    Bytes size() const;

private:
    struct Open;

    Result<void> create();
    Result<void> commit(const std::function<void()>& write);
    Error inContext(std::string_view cause) const;

    std::filesystem::path path_;
    Bytes pageSize_;
    std::unique_ptr<Open> open_;
    std::size_t captureCount_ = 0;
};

} // namespace fragscope

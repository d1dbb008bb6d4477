#pragma once

#include "engine/store/writer/recording_writer.h"
#include "engine/store/writer/trace_writer.h"

#include <mutex>

namespace fragscope {

/// The file that all the processes of a trace are written to. Any thread may use it. After one write has failed, no
/// other is tried.
class TraceFile {
public:
    /// `onFirstWrite` may be unset. It is called once, when readers can first open the file.
    TraceFile(OutputFile output, Contents contents, Bytes pageSize, std::function<void()> onFirstWrite)
        : writer_(std::move(output), contents, pageSize), onFirstWrite_(std::move(onFirstWrite)) {}

    /// Returns false if the commit failed.
    bool append(const TraceBatch& batch);
    /// Commits what `trace` has gathered, and a capture. `onNumber` is told its number first.
    bool append(TraceWriter& trace, const TitledCapture& capture, const std::function<void(std::size_t)>& onNumber);
    /// The last append for a process.
    void close(const TraceBatch& batch);
    /// Adds a note to the first process, once that is closed.
    void addNote(std::string text);
    void finish();

    /// Why the file lacks the end of the trace, or all of it, and what it does hold.
    std::optional<Error> loss() const;
    // Call these two after finish().
    std::size_t captureCount() const { return writer_.isPublished() ? writer_.captureCount() : 0; }
    const std::string& keptNote() const { return writer_.output().keptNote(); }

private:
    bool commit(const std::function<Result<void>()>& write);

    mutable std::mutex mutex_;
    RecordingWriter writer_;
    std::function<void()> onFirstWrite_;
    /// The latest figures of each process that is being traced. A sample that lacked one would say that it had ended.
    std::map<Pid, ProcessSample> running_;
    std::optional<TraceBatch> first_;
    std::optional<Error> loss_;
};

} // namespace fragscope

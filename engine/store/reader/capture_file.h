#pragma once

#include "engine/store/reader/capture_reader.h"

#include <mutex>

namespace fragscope {

/// A capture file that stays open, so that its captures can be loaded one at a time and followed while it grows.
/// Any thread may use it. A SampleReader reads its figures over time, and a TracePlayer its traces.
class CaptureFile {
public:
    explicit CaptureFile(CaptureReader reader) : reader_(std::move(reader)) {}

    /// Also names the capture's anonymous memory.
    Result<CapturePtr> load(const CaptureEntry& entry, Progress& progress);
    /// Passes the current entries to `look` without copying them. `look` may call only this class's const functions.
    Result<void> withEntries(const std::function<void(std::span<const CaptureEntry>)>& look);
    Result<CaptureEntry> entryNumbered(std::size_t number);
    /// Whether the writer had closed the file, as of the last call that read it.
    bool isFinished();
    /// As FileComposer::addRecording().
    Result<std::ptrdiff_t> copyInto(FileComposer& file, std::size_t recording, Contents contents, Progress& progress);

    // These forward to CaptureReader. Their values are read once, when the file is opened.
    std::span<const ListedCapture> listed() const { return reader_.listed(); }
    bool holdsCommandLines() const { return reader_.holdsCommandLines(); }
    bool hasSamples() const { return reader_.hasSamples(); }
    bool isTrace(std::size_t recording) const { return reader_.isTrace(recording); }

    /// Calls `work` with exclusive access to the reader.
    template <typename Work>
    auto withReader(const Work& work) {
        const std::scoped_lock lock(mutex_);
        return work(reader_);
    }

private:
    std::mutex mutex_;
    CaptureReader reader_;
};

using CaptureFilePtr = std::shared_ptr<CaptureFile>;

} // namespace fragscope

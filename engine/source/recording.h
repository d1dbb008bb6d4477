#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/model/contents.h"
#include "engine/model/sample.h"
#include "engine/store/database/listed_capture.h"

#include <functional>

namespace fragscope {

class FileComposer;

/// A file that stays open, so that its captures can be loaded one at a time and followed while it grows.
/// Any thread may use it.
class Recording {
public:
    virtual ~Recording() = default;

    /// With names for anonymous memory.
    virtual Result<CapturePtr> load(const CaptureEntry& entry, Progress& progress) = 0;
    /// Lends its entries, as the file is now, without copying them. `look` must not call this object.
    virtual Result<void> withEntries(const std::function<void(std::span<const CaptureEntry>)>& look) = 0;
    /// As of the last call that read the file.
    virtual bool isFinished() = 0;

    /// The window's list, if the window saved the file.
    virtual std::span<const ListedCapture> listed() const { return {}; }
    virtual bool holdsCommandLines() const { return false; }
    /// As FileComposer::addRecording().
    virtual Result<std::ptrdiff_t> copyInto(FileComposer& file, std::size_t recording, Contents contents,
                                            Progress& progress) = 0;

    /// Whether it was made by recording, and is not just captures that were saved together.
    virtual bool hasSamples() const = 0;
    /// Hands over, in order, the samples that no earlier call has, up to the file's present end. A file of captures
    /// alone gives one for each.
    virtual Result<void> readSamples(const std::function<void(Sample)>& take, Progress& progress) = 0;
    virtual void rewindSamples() = 0;

    virtual bool isTraced(const CaptureEntry& /*entry*/) const { return false; }

    // These give null and nothing unless the entry is part of a trace.

    /// `capture` is what load() gave for the entry.
    virtual Result<TracedMomentPtr> traceAt(const CaptureEntry& /*entry*/, const CapturePtr& /*capture*/,
                                            Progress& /*progress*/) {
        return nullptr;
    }
    /// Every mapping call before a capture, in order. For the trace's last capture, also those after it.
    virtual Result<std::vector<Event>> mappingCalls(const CaptureEntry& /*entry*/, Progress& /*progress*/) {
        return {};
    }
};

using RecordingPtr = std::shared_ptr<Recording>;

class CaptureReader;

RecordingPtr recordingOf(CaptureReader reader);
/// Of figures alone.
RecordingPtr recordingOf(std::vector<Sample> samples);

Result<CaptureEntry> entryNumbered(Recording& recording, std::size_t number);

/// Snapshots that another tool saved have no start time, and are taken for one process if all else agrees.
bool isOneProcess(const Process& one, const Process& other);
/// The entries of the chosen one's process and recording, up to that one.
std::vector<CaptureEntry> historyOf(std::span<const CaptureEntry> entries, const CaptureEntry& chosen);

} // namespace fragscope

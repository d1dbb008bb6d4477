#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/model/progress.h"
#include "engine/model/result.h"
#include "engine/model/sample.h"

#include <functional>

namespace fragscope {

/// A file that stays open, so that its captures can be loaded one at a time and followed while it grows.
/// Any thread may use it.
class Recording {
public:
    virtual ~Recording() = default;

    /// With names for anonymous memory.
    virtual Result<CapturePtr> load(const CaptureEntry& entry, Progress& progress) = 0;
    /// Those that follow this capture in the file as it is now.
    virtual Result<std::vector<CaptureEntry>> entriesAfter(std::size_t number) = 0;
    /// As of the last call that read the file.
    virtual bool isFinished() = 0;

    /// Whether it was made by recording, and is not just captures that were saved together.
    virtual bool hasSamples() const = 0;
    /// Hands over, in order, the samples that no earlier call has, up to the file's present end. A file of captures
    /// alone gives one for each.
    virtual Result<void> readSamples(const std::function<void(Sample)>& take, Progress& progress) = 0;
    virtual void rewindSamples() = 0;

    // These give null and nothing unless the file is a trace.

    /// `capture` is what load() gave for the entry.
    virtual Result<TracedMomentPtr> traceAt(const CaptureEntry& /*entry*/, const CapturePtr& /*capture*/,
                                            Progress& /*progress*/) {
        return nullptr;
    }
    /// Every mapping call before a capture, in order; or with no number, all.
    virtual Result<std::vector<Event>> mappingCalls(std::optional<std::size_t> /*captureNumber*/,
                                                    Progress& /*progress*/) {
        return {};
    }
};

using RecordingPtr = std::shared_ptr<Recording>;

class CaptureReader;

RecordingPtr recordingOf(CaptureReader reader);
/// Of figures alone.
RecordingPtr recordingOf(std::vector<Sample> samples);

/// Snapshots that another tool saved have no start time, and are taken for one process if all else agrees.
bool isOf(const CaptureEntry& entry, const Process& process);
/// The entries of the chosen one's process, up to that one.
std::vector<CaptureEntry> historyOf(std::span<const CaptureEntry> entries, const CaptureEntry& chosen);

} // namespace fragscope

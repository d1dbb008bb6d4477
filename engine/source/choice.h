#pragma once

#include "engine/source/source.h"

namespace fragscope {

/// Keeps only the entries of `process`, unless that is empty. Then picks entry `number` of those, counting from 1.
Result<Source> narrowed(Source source, const std::string& process, std::optional<std::size_t> number);

/// The index of the entry with the most in use in a traced heap, or else with the most memory in RAM or committed.
std::optional<std::size_t> peakOf(const Source& source);
/// The entry to show first: the one that was picked, or else the last. But a program has freed most of its blocks by
/// then, so a finished trace of a heap opens at its peak, unless a call failed.
std::size_t openingEntryOf(const Source& source);

/// Fails, with advice, for a source that has only figures over time.
Result<void> requireMaps(const Source& source);

Result<TitledCapture> loadCapture(const Source& source, const CaptureEntry& entry, Progress& progress);

/// The one capture that a report is about.
struct Chosen {
    TitledCapture titled;
    /// Not set for a live process.
    std::optional<CaptureEntry> entry;
    /// Set if the user may have meant another capture.
    std::optional<std::string> warning;
};

/// Loads the capture that was picked, or else the last one.
Result<Chosen> loadChosen(const Source& source, Progress& progress);
/// The last capture of each process in the source, in the order of their first captures.
std::vector<CaptureEntry> lastOfEachProcess(const Source& source);
/// Loads the capture that was picked, or else all captures.
Result<std::vector<TitledCapture>> loadCaptures(const Source& source, Progress& progress);

} // namespace fragscope

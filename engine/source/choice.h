#pragma once

#include "engine/source/source.h"

namespace fragscope {

/// With only the entries of that process, unless it is empty, and with the Nth of those picked.
Result<Source> narrowed(Source source, const std::string& process, std::optional<std::size_t> number);

/// Fails, with advice, for a source that has only figures over time.
Result<void> requireMaps(const Source& source);

Result<TitledCapture> loadCapture(const Source& source, const CaptureEntry& entry, Progress& progress);

/// The one capture that a report is about.
struct Chosen {
    TitledCapture titled;
    /// Nothing for a live process.
    std::optional<CaptureEntry> entry;
    /// Set if the user may have meant another.
    std::optional<std::string> warning;
};

/// The capture that was picked, or else the last.
Result<Chosen> loadChosen(const Source& source, Progress& progress);
/// The capture that was picked, or else all.
Result<std::vector<TitledCapture>> loadCaptures(const Source& source, Progress& progress);

} // namespace fragscope

#pragma once

#include "engine/analysis/summary.h"
#include "engine/model/progress.h"
#include "engine/model/result.h"

namespace fragscope {

struct SourceOptions {
    /// For a live process.
    Detail detail = Detail::Counters;
    /// For a file of several processes: the pid or name of one.
    std::string process;
    /// Load all of a file's captures, unless "@N" picks one.
    bool wholeFile = false;
    /// For another tool's dump or listing: the width and the exclusive end of the address space, in the place of
    /// what it states or implies.
    std::optional<int> bits;
    std::optional<Address> ceiling;
};

struct OpenedSource {
    /// One, or with `wholeFile` at least one.
    std::vector<TitledCapture> captures;
    /// Every capture that the source holds, loaded or not. Empty for a live process.
    std::vector<CaptureEntry> entries;
    /// The file that it came from, if any.
    std::string path;
    /// About the source as a whole; each capture has its own too.
    std::vector<std::string> warnings;
    /// The width or the ceiling was inferred, and SourceOptions can set it.
    bool inferred = false;

    const TitledCapture& chosen() const { return captures.back(); }
    bool isLive() const { return entries.empty(); }
};

/// Turns what a user typed into captures: a file, "FILE@N", "-" for standard input, a pid, a process name, or
/// "pid:N" and "name:NAME". An existing file wins over a pid or a name.
Result<OpenedSource> openSource(const std::string& source, const SourceOptions& options, Progress& progress);

/// Opens what a file would hold, such as pasted text. `name` stands for it in messages.
Result<OpenedSource> openText(std::string_view bytes, std::string name, const SourceOptions& options,
                              Progress& progress);

} // namespace fragscope

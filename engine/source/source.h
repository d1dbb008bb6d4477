#pragma once

#include "engine/scan/probe.h"
#include "engine/source/recording.h"

namespace fragscope {

struct SourceOptions {
    /// For a live process.
    Detail detail = Detail::Counters;
    /// For a file of several processes: the pid or name of one.
    std::string process;
    /// Load all of a file's captures, unless "@N" picks one.
    bool wholeFile = false;
    /// With `wholeFile`: of a recording, of a file that the window saved, or of one with more captures than this,
    /// still load only the last.
    std::optional<std::size_t> mostLoaded;
    /// For another tool's dump or listing: the width and the exclusive end of the address space, in the place of
    /// what it states or implies.
    std::optional<int> bits;
    std::optional<Address> ceiling;
    /// Without it, a recording of figures alone opens too, with no capture.
    bool needsMap = true;
    /// Of a trace, also replay the calls up to the chosen capture.
    bool withTrace = false;
    /// Unless "@N" picks one, choose the last capture that is part of a trace.
    bool prefersTrace = false;
    /// Where pids and names are looked for.
    ProbePtr machine = thisMachine();
};

struct OpenedSource {
    /// One; with `wholeFile` at least one; and without `needsMap` perhaps none.
    std::vector<TitledCapture> captures;
    /// Every capture that the source holds, loaded or not. Empty for a live process.
    std::vector<CaptureEntry> entries;
    /// The file that it came from, if any.
    std::string path;
    /// About the source as a whole; each capture has its own too.
    std::vector<std::string> warnings;
    /// The width or the ceiling was inferred, and SourceOptions can set it.
    bool inferred = false;
    /// For a capture file or a vmUsage log.
    RecordingPtr recording;
    /// With `withTrace`, if it is one.
    TracedMomentPtr traced;
    /// The place of chosen() in `entries`.
    std::size_t chosenEntry = 0;
    /// "@N" picked it.
    bool isPicked = false;
    /// Set if the file's writer has not closed it: a warning to that effect.
    std::string unfinished;

    const TitledCapture& chosen() const { return captures.back(); }
    bool isLive() const { return entries.empty() && !recording; }
};

/// Turns what a user typed into captures: a file, "FILE@N", "-" for standard input, a pid, a process name, or
/// "pid:N" and "name:NAME". An existing file wins over a pid or a name.
Result<OpenedSource> openSource(const std::string& source, const SourceOptions& options, Progress& progress);

/// Opens what a file would hold, such as pasted text. `name` stands for it in messages.
Result<OpenedSource> openText(std::string_view bytes, std::string name, const SourceOptions& options,
                              Progress& progress);

/// A live process as openSource() gives it, for a caller that already knows which one it wants.
Result<CapturePtr> captureProcess(Probe& machine, const ScanRequest& request, Progress& progress);

} // namespace fragscope

#pragma once

#include "engine/import/import.h"
#include "engine/scan/probe.h"
#include "engine/store/reader/sample_reader.h"

namespace fragscope {

// A SOURCE is read in two steps: openSource() finds out what it holds, and choice.h loads what is wanted of that.

/// One group of options for each kind of source. The others' are not used.
struct SourceOptions {
    struct Live {
        Detail detail = Detail::Counters;
        /// Where pids and names are looked for.
        ProbePtr machine = thisMachine();
    };

    Live live;
    /// For another tool's dump or listing. They are an error with any other source.
    ImportOptions addressSpace;
    /// For a file of several processes: the pid or name of one.
    std::string process;
};

struct Source {
    enum class Kind : std::uint8_t { LiveProcess, CaptureFile, Import, UsageLog };

    Kind kind = Kind::LiveProcess;
    /// What stands for it in messages.
    std::string name;
    /// The file that it came from, if any.
    std::string path;
    /// The captures of a file, or of the process that the options pick from it. Empty for a live process.
    std::vector<CaptureEntry> entries;
    /// The place in `entries` that "@N" gave.
    std::optional<std::size_t> picked;
    /// About the source as a whole; each capture has its own too.
    std::vector<std::string> warnings;
    /// The width or the ceiling was inferred, and the options can set it.
    bool inferred = false;

    // One of these has its contents.
    CaptureFilePtr file;
    /// Of a live process or another tool's file, by number.
    std::vector<CapturePtr> captures;
    std::shared_ptr<const std::vector<Sample>> log;

    bool isLive() const { return kind == Kind::LiveProcess; }
    bool hasMaps() const { return isLive() || !entries.empty(); }
    /// It has figures over time, as a recording or a log does.
    bool hasSamples() const { return log || (file && file->hasSamples()); }
    /// A new reader from their start. Null unless it is a capture file or a log.
    SampleReaderPtr samples() const;
    /// A warning if its writer has not closed it, and otherwise empty.
    std::string doubtAboutItsEnd() const;
};

/// Opens what a user typed: a file, "FILE@N", "-" for standard input, a pid, a process name, or "pid:N" and
/// "name:NAME". An existing file wins over a pid or a name.
Result<Source> openSource(const std::string& text, const SourceOptions& options, Progress& progress);

/// Opens what a file would hold, such as pasted text. `name` stands for it in messages.
Result<Source> openText(std::string_view bytes, const std::string& name, const SourceOptions& options,
                        Progress& progress);

/// A live process as openSource() gives it, for a caller that already knows which one it wants.
Result<CapturePtr> captureProcess(Probe& machine, const ScanRequest& request, Progress& progress);

} // namespace fragscope

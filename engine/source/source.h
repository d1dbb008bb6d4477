#pragma once

#include "engine/import/import.h"
#include "engine/scan/probe.h"
#include "engine/source/trace_names.h"
#include "engine/store/reader/sample_reader.h"

namespace fragscope {

// A source is read in two steps: openSource() finds out what it holds, and choice.h loads the captures that are wanted.

/// Each kind of source uses only some of these.
struct SourceOptions {
    /// How much to read of a live process. With Detail::Heap, the heap of a dump is read too.
    Detail detail = Detail::Counters;
    LeakCheck leaks = LeakCheck::No;
    /// The machine on which pids and names are looked up.
    ProbePtr machine = thisMachine();
    /// For another tool's dump or listing. They are an error with a capture file, and other sources ignore them.
    ImportOptions addressSpace;
    /// For a file that holds several processes: the pid or name of the one to use.
    std::string process;
    TraceNaming naming;
};

struct Source {
    enum class Kind : std::uint8_t { LiveProcess, CaptureFile, Import, UsageLog };

    Kind kind = Kind::LiveProcess;
    /// The name of the source in messages.
    std::string name;
    /// The file that the source came from, if any.
    std::string path;
    /// The captures of a file, or of the process that the options pick from it. Empty for a live process.
    std::vector<CaptureEntry> entries;
    /// The index in `entries` that "@N" or "@peak" selected.
    std::optional<std::size_t> picked;
    /// Warnings about the entire source. Each capture also has its own.
    std::vector<std::string> warnings;
    /// True if the bitness or the ceiling was inferred. The options can set them instead.
    bool inferred = false;
    /// True for a dump, whose heap can be read.
    bool holdsMemory = false;
    /// The memory of a dump that was read from a file.
    MemoryPtr memory;

    /// For a live process, the machine that it runs on.
    ProbePtr machine;

    // One of `file`, `captures` and `log` holds the source's contents.
    CaptureFilePtr file;
    /// For a TracePlayer of `file`.
    TraceEditor editTrace;
    /// The captures of a live process or of another tool's file, in the order of their numbers.
    std::vector<CapturePtr> captures;
    std::shared_ptr<const std::vector<Sample>> log;

    bool isLive() const { return kind == Kind::LiveProcess; }
    bool hasMaps() const { return isLive() || !entries.empty(); }
    /// Whether the source has figures over time, as a recording or a log does.
    bool hasSamples() const { return log || (file && file->hasSamples()); }
    /// A new reader, positioned at the first sample. Null unless the source is a capture file or a log.
    SampleReaderPtr samples() const;
    /// A warning if the file's writer has not closed it, and otherwise empty.
    std::string doubtAboutItsEnd() const;
};

/// Opens what a user typed: a file, "FILE@N", "FILE@peak", "-" for standard input, a pid, a process name, "pid:N",
/// "name:NAME" or "container:NAME". An existing file takes priority over a pid or a name.
Result<Source> openSource(const std::string& text, const SourceOptions& options, Progress& progress);

/// Opens the contents of a file from memory, such as pasted text. `name` is for messages.
Result<Source> openText(std::string_view bytes, const std::string& name, const SourceOptions& options,
                        Progress& progress);

/// Captures a live process as openSource() does, for a caller that already knows which process it wants. With
/// Detail::Heap the capture also has the process's workers.
Result<CapturePtr> captureProcess(Probe& machine, const ScanRequest& request, Progress& progress);

} // namespace fragscope

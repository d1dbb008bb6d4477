#include "engine/source/file_source.h"

#include "engine/analysis/findings/growth.h"
#include "engine/analysis/names/names.h"
#include "engine/base/units.h"
#include "engine/import/import.h"
#include "engine/import/listings/vmusage.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/store/database/file_header.h"
#include "engine/store/reader/capture_reader.h"

#include <fmt/format.h>

#include <iostream>
#include <set>
#include <utility>

namespace fragscope {
namespace {

std::set<std::string> processesIn(std::span<const CaptureEntry> entries) {
    std::set<std::string> names;
    const Process* previous = nullptr;
    for (const CaptureEntry& entry : entries) {
        const Process& process = entry.process;
        if (const Process* const last = std::exchange(previous, &process); last != nullptr && *last == process) {
            continue;
        }
        names.insert(process.pid ? fmt::format("{} (pid {})", process.name, *process.pid) : process.name);
    }
    return names;
}

/// An exec gives it another name.
bool isOfOneProcess(std::span<const CaptureEntry> entries) {
    return std::ranges::all_of(
        entries, [&](const CaptureEntry& entry) { return entry.process.isSameAs(entries.front().process); });
}

tl::unexpected<Error> failForWantOfMap(const FileChoice& choice) {
    return fail(Cause::BadInput, fmt::format("{} holds the sizes of processes over time, and no map.", choice.name),
                R"(Open it in the window, or use "fragscope-cli export".)");
}

std::size_t defaultNumber(const OpenedSource& opened, const SourceOptions& options) {
    for (std::size_t number = opened.entries.size(); options.prefersTrace && opened.recording && number > 0; --number) {
        if (opened.recording->isTraced(opened.entries[number - 1])) {
            return number;
        }
    }
    return opened.entries.size();
}

/// Loads those of a file's captures that the choice and the options ask for.
Result<OpenedSource> choose(const std::vector<CaptureEntry>& entries, const CaptureLoader& load,
                            const FileChoice& choice, const SourceOptions& options,
                            const RecordingPtr& file = nullptr) {
    OpenedSource opened{.entries = entries, .recording = file, .isPicked = choice.number.has_value()};
    if (!options.process.empty()) {
        const auto pid = parseNumber<Pid>(options.process);
        std::erase_if(opened.entries, [&](const CaptureEntry& entry) {
            return !(pid && entry.process.pid == pid) && !isNamed(entry.process, options.process);
        });
        if (opened.entries.empty()) {
            return fail(Cause::NotFound, fmt::format(R"({} has no process "{}". It holds {}.)", choice.name,
                                                     options.process, fmt::join(processesIn(entries), ", ")));
        }
        if (const auto matches = processesIn(opened.entries); matches.size() > 1 && !pid) {
            return fail(Cause::BadInput,
                        fmt::format(R"({} has several processes named "{}": {}.)", choice.name, options.process,
                                    fmt::join(matches, ", ")),
                        "Give the pid of one.");
        }
    }
    const std::size_t count = opened.entries.size();
    const std::size_t number = choice.number.value_or(defaultNumber(opened, options));
    if (number < 1 || number > count) {
        return fail(Cause::NotFound, fmt::format("{} has no capture {}: it holds {}, counted from 1.", choice.name,
                                                 number, formatCount(count, "capture")));
    }
    const bool all = options.wholeFile && !choice.number && count <= options.mostLoaded.value_or(count);
    opened.chosenEntry = number - 1;
    for (const CaptureEntry& entry : std::span(opened.entries).subspan(all ? 0 : number - 1, all ? count : 1)) {
        auto capture = load(entry);
        if (!capture) {
            return fail(capture.error());
        }
        opened.captures.push_back({std::move(*capture), entry.title});
    }
    if (const auto processes = processesIn(opened.entries); processes.size() > 1 && !isOfOneProcess(opened.entries) &&
                                                            !options.wholeFile && !choice.number && options.needsMap &&
                                                            number == count) {
        opened.warnings.push_back(fmt::format("{} holds {} processes, and this is its last capture. Pick another with "
                                              "--process or @N.",
                                              choice.name, processes.size()));
    }
    return opened;
}

Result<OpenedSource> loadFrom(Result<CaptureReader> reader, const FileChoice& choice, SourceOptions options,
                              Progress& progress) {
    if (!reader) {
        return fail(reader.error());
    }
    if (options.bits || options.ceiling) {
        return fail(Cause::BadInput,
                    fmt::format("{} is a capture file, which has its own width and ceiling.", choice.name),
                    "They can be set only for other tools' dumps and listings.");
    }
    const std::vector<CaptureEntry> entries = reader->entries();
    if (entries.empty() && options.needsMap) {
        return failForWantOfMap(choice);
    }
    const RecordingPtr recording = recordingOf(std::move(*reader));
    if (options.mostLoaded && (recording->hasSamples() || !recording->listed().empty())) {
        options.mostLoaded = 1;
    }
    const auto load = [&](const CaptureEntry& entry) { return recording->load(entry, progress); };
    auto opened =
        entries.empty() ? OpenedSource{.recording = recording} : choose(entries, load, choice, options, recording);
    if (opened && options.withTrace && !entries.empty()) {
        const auto traced =
            recording->traceAt(opened->entries[opened->chosenEntry], opened->chosen().capture, progress);
        if (!traced) {
            return fail(traced.error());
        }
        opened->traced = *traced;
    }
    if (opened && !recording->isFinished()) {
        opened->unfinished = fmt::format(
            "{} is still being written, or was never closed by its writer, so its last captures may be missing.",
            choice.name);
    }
    return opened;
}

Result<OpenedSource> openUsageLog(const ByteSource& bytes, const FileChoice& choice, const SourceOptions& options,
                                  Progress& progress) {
    constexpr Bytes longestLog = 256 * mebibyte;
    if (options.needsMap) {
        return failForWantOfMap(choice);
    }
    if (bytes.size > longestLog) {
        return fail(Cause::BadInput,
                    fmt::format("{} is a vmUsage log of more than {}.", choice.name, formatSize(longestLog)),
                    "Split it.");
    }
    return readUsageLog(choice.name, bytes.read(0, bytes.size), progress).map([](UsageLog&& log) {
        return OpenedSource{.warnings = std::move(log.warnings), .recording = recordingOf(std::move(log.samples))};
    });
}

Result<OpenedSource> importFrom(const ByteSource& bytes, const FileChoice& choice, const SourceOptions& options,
                                Progress& progress) {
    if (isUsageLog(bytes.read(0, importHeadSize))) {
        return openUsageLog(bytes, choice, options, progress);
    }
    const auto imported = importFile(choice.name, bytes, {options.bits, options.ceiling}, progress);
    if (!imported) {
        return fail(imported.error());
    }
    std::vector<CaptureEntry> entries;
    entries.reserve(imported->captures.size());
    for (const CapturePtr& capture : imported->captures) {
        entries.push_back(entryFor({capture}, entries.size() + 1));
    }
    const auto load = [&](const CaptureEntry& entry) { return withNames(imported->captures[entry.number - 1]); };
    // They are all in memory already.
    SourceOptions unbounded = options;
    unbounded.mostLoaded.reset();
    auto opened = choose(entries, load, choice, unbounded);
    if (opened) {
        opened->inferred = imported->inferred;
        // Nobody expects a listing to be several, as they do a recording.
        if (opened->entries.size() > opened->captures.size() && !choice.number && opened->warnings.empty()) {
            opened->warnings.push_back(fmt::format("{} holds {} snapshots, and this is the last. Pick another with @N.",
                                                   choice.name, opened->entries.size()));
        }
    }
    return opened;
}

Result<OpenedSource> openBytes(std::string_view bytes, const FileChoice& choice, const SourceOptions& options,
                               Progress& progress) {
    return startsAsDatabase(bytes) ? loadFrom(CaptureReader::fromBytes(bytes, choice.name), choice, options, progress)
                                   : importFrom(ByteSource::viewing(bytes), choice, options, progress);
}

Result<OpenedSource> openStream(std::istream& stream, const FileChoice& choice, const SourceOptions& options,
                                Progress& progress) {
    std::string head = readUpTo(stream, importHeadSize);
    if (!startsAsDatabase(head) && !mayBeImported(head)) {
        return openBytes(head, choice, options, progress);
    }
    return readRest(stream, std::move(head), choice.name).and_then([&](const std::string& bytes) {
        return openBytes(bytes, choice, options, progress);
    });
}

Result<OpenedSource> openPath(const FileChoice& choice, const SourceOptions& options, Progress& progress) {
    const std::filesystem::path path = pathFromUtf8(choice.name);
    auto stream = openToRead(path);
    if (!stream) {
        return fail(stream.error());
    }
    // A pipe has no size, and a file in /proc claims to be empty.
    std::error_code error;
    const Bytes size = std::filesystem::file_size(path, error);
    if (error || size == 0) {
        return openStream(*stream, choice, options, progress);
    }
    const ByteSource bytes{size, [&stream](Bytes offset, std::size_t count) {
                               stream->clear();
                               stream->seekg(static_cast<std::streamoff>(offset));
                               return readUpTo(*stream, count);
                           }};
    return startsAsDatabase(bytes.read(0, fileHeaderSize))
               ? loadFrom(CaptureReader::open(path), choice, options, progress)
               : importFrom(bytes, choice, options, progress);
}

} // namespace

Result<OpenedSource> openFile(const FileChoice& choice, const SourceOptions& options, Progress& progress) {
    if (choice.name == "-") {
        return openStream(std::cin, {"Standard input", choice.number}, options, progress);
    }
    auto opened = openPath(choice, options, progress);
    if (opened) {
        opened->path = choice.name;
    }
    return opened;
}

Result<OpenedSource> openText(std::string_view bytes, std::string name, const SourceOptions& options,
                              Progress& progress) {
    return openBytes(bytes, {std::move(name)}, options, progress);
}

} // namespace fragscope

#include "engine/source/file_source.h"

#include "engine/model/units.h"
#include "engine/source/process_name.h"
#include "engine/store/capture_reader.h"
#include "engine/store/files.h"

#include <fmt/format.h>

#include <iostream>
#include <set>

namespace fragscope {
namespace {

std::set<std::string> processesIn(std::span<const CaptureEntry> entries) {
    std::set<std::string> names;
    for (const CaptureEntry& entry : entries) {
        const Process& process = entry.process;
        names.insert(process.pid ? fmt::format("{} (pid {})", process.name, *process.pid) : process.name);
    }
    return names;
}

Result<OpenedSource> loadFrom(const CaptureReader& reader, const FileChoice& choice, const SourceOptions& options,
                              Progress& progress) {
    OpenedSource opened{.entries = reader.entries()};
    if (!options.process.empty()) {
        const auto pid = parseNumber<Pid>(options.process);
        std::erase_if(opened.entries, [&](const CaptureEntry& entry) {
            return !(pid && entry.process.pid == pid) && !isNamed(entry.process, options.process);
        });
        if (opened.entries.empty()) {
            return fail(Cause::NotFound, fmt::format(R"({} has no process "{}". It holds {}.)", choice.name,
                                                     options.process, fmt::join(processesIn(reader.entries()), ", ")));
        }
        if (const auto matches = processesIn(opened.entries); matches.size() > 1 && !pid) {
            return fail(Cause::BadInput,
                        fmt::format(R"({} has several processes named "{}": {}.)", choice.name, options.process,
                                    fmt::join(matches, ", ")),
                        "Give the pid of one.");
        }
    }
    const std::size_t count = opened.entries.size();
    const std::size_t number = choice.number.value_or(count);
    if (number < 1 || number > count) {
        return fail(Cause::NotFound, fmt::format("{} has no capture {}: it holds {}, counted from 1.", choice.name,
                                                 number, formatCount(count, "capture")));
    }
    const bool all = options.wholeFile && !choice.number;
    for (const CaptureEntry& entry : std::span(opened.entries).subspan(all ? 0 : number - 1, all ? count : 1)) {
        auto capture = reader.load(entry, progress);
        if (!capture) {
            return fail(capture.error());
        }
        opened.captures.push_back({std::move(*capture), entry.title});
    }
    if (const auto processes = processesIn(opened.entries); processes.size() > 1 && !all && !choice.number) {
        opened.warnings.push_back(fmt::format("{} holds {} processes, and this is its last capture. Pick another with "
                                              "--process or @N.",
                                              choice.name, processes.size()));
    }
    if (!reader.finished()) {
        opened.warnings.push_back(
            fmt::format("{} was never closed by its writer, so its last captures may be missing.", choice.name));
    }
    return opened;
}

} // namespace

Result<OpenedSource> openFile(const FileChoice& choice, const SourceOptions& options, Progress& progress) {
    const bool isStandardInput = choice.name == "-";
    const FileChoice named{isStandardInput ? "Standard input" : choice.name, choice.number};
    const auto reader =
        isStandardInput ? CaptureReader::read(std::cin, named.name) : CaptureReader::open(pathFromUtf8(choice.name));
    auto opened = reader.and_then([&](const CaptureReader& file) { return loadFrom(file, named, options, progress); });
    if (opened && !isStandardInput) {
        opened->path = choice.name;
    }
    return opened;
}

} // namespace fragscope

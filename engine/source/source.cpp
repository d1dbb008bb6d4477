#include "engine/source/source.h"

#include "engine/model/text.h"
#include "engine/model/units.h"
#include "engine/scan/scan.h"
#include "engine/store/capture_reader.h"
#include "engine/store/files.h"

#include <fmt/format.h>

#include <iostream>
#include <set>

namespace fragscope {
namespace {

constexpr std::size_t mostPidsListed = 12;

/// A folder is no source, and one named after its program ("./node") should not hide that program.
bool isFile(std::string_view path) {
    std::error_code ignored;
    const auto status = std::filesystem::status(pathFromUtf8(path), ignored);
    return std::filesystem::exists(status) && !std::filesystem::is_directory(status);
}

bool isNumeric(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool isNamed(const Process& process, std::string_view name) {
    if (process.os == Os::Linux) {
        return process.name == name;
    }
    return equalsIgnoringCase(process.name, name) || equalsIgnoringCase(process.name, fmt::format("{}.exe", name));
}

Result<OpenedSource> scan(const ScanRequest& request, Progress& progress) {
    return scanProcess(request, progress).map([](CapturePtr capture) { return OpenedSource{{{std::move(capture)}}}; });
}

Result<OpenedSource> openPid(std::string_view text, const SourceOptions& options, Progress& progress) {
    const auto pid = parseNumber<Pid>(text);
    if (!pid) {
        return fail(Cause::BadInput, fmt::format(R"("{}" is not a possible pid.)", text));
    }
    return scan({*pid, options.detail}, progress);
}

Result<OpenedSource> openName(std::string_view name, std::string_view whenMissing, const SourceOptions& options,
                              Progress& progress) {
    auto processes = listProcesses();
    if (!processes) {
        return fail(processes.error());
    }
    std::erase_if(*processes, [name](const ListedProcess& listed) { return !isNamed(listed.process, name); });
    if (processes->empty()) {
        return fail(Cause::NotFound, fmt::format(R"(There is no {} named "{}".)", whenMissing, name));
    }
    std::vector<Pid> pids;
    for (const ListedProcess& listed : *processes) {
        pids.push_back(listed.process.pid.value_or(0));
    }
    if (pids.size() > 1) {
        const auto shown = std::span(pids).first(std::min(pids.size(), mostPidsListed));
        return fail(Cause::BadInput,
                    fmt::format(R"({} processes are named "{}": {}{}.)", pids.size(), name, fmt::join(shown, ", "),
                                shown.size() < pids.size() ? ", and more" : ""),
                    "Give the pid of one.");
    }
    return scan({pids.front(), options.detail, processes->front().process.startTime}, progress);
}

std::set<std::string> processesIn(std::span<const CaptureEntry> entries) {
    std::set<std::string> names;
    for (const CaptureEntry& entry : entries) {
        const Process& process = entry.process;
        names.insert(process.pid ? fmt::format("{} (pid {})", process.name, *process.pid) : process.name);
    }
    return names;
}

struct FileChoice {
    std::string name;
    std::optional<std::size_t> number;
};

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

} // namespace

Result<OpenedSource> openSource(const std::string& source, const SourceOptions& options, Progress& progress) {
    const std::string_view text = source;
    if (text.starts_with("pid:")) {
        return openPid(text.substr(4), options, progress);
    }
    if (text.starts_with("name:")) {
        return openName(text.substr(5), "process", options, progress);
    }
    if (text == "-" || isFile(text)) {
        return openFile({source}, options, progress);
    }
    FileChoice choice{source};
    if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
        if (const auto number = parseNumber<std::size_t>(text.substr(at + 1))) {
            choice = {source.substr(0, at), number};
        }
    }
    const bool looksLikePath =
        choice.name.find_first_of("/\\") != std::string::npos || choice.name.ends_with(".fragscope");
    if (looksLikePath || choice.name == "-" || isFile(choice.name)) {
        return openFile(choice, options, progress);
    }
    return isNumeric(text) ? openPid(text, options, progress) : openName(text, "file or process", options, progress);
}

} // namespace fragscope

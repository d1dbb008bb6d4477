#include "engine/source/source.h"

#include "engine/model/units.h"
#include "engine/source/file_source.h"
#include "engine/source/live_source.h"
#include "engine/source/process_name.h"
#include "engine/store/files.h"

#include <fmt/format.h>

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

Result<OpenedSource> scan(const ScanRequest& request, Progress& progress) {
    return captureProcess(request, progress).map([](CapturePtr capture) {
        return OpenedSource{{{std::move(capture)}}};
    });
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

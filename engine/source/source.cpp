#include "engine/source/source.h"

#include "engine/analysis/names/names.h"
#include "engine/base/units.h"
#include "engine/os/files.h"
#include "engine/source/file_source.h"

namespace fragscope {
namespace {

/// A folder is no source, and one named after its program ("./node") should not hide that program.
bool isFile(std::string_view path) {
    std::error_code ignored;
    const auto status = std::filesystem::status(pathFromUtf8(path), ignored);
    return std::filesystem::exists(status) && !std::filesystem::is_directory(status);
}

Result<OpenedSource> openLive(std::string_view text, const SourceOptions& options, Progress& progress) {
    const auto find = [&](const ProcessChoice& choice) {
        return choice.pid ? Result<Process>(Process{.pid = choice.pid})
                          : findByName(*options.machine, choice.name,
                                       text.starts_with("name:") ? "process" : "file or process", progress);
    };
    return parseProcessChoice(text)
        .and_then(find)
        .and_then([&](const Process& process) {
            return captureProcess(*options.machine, {process.pid.value_or(0), options.detail, process.startTime},
                                  progress);
        })
        .map([](const CapturePtr& capture) { return OpenedSource{{{capture}}}; });
}

} // namespace

Result<CapturePtr> captureProcess(Probe& machine, const ScanRequest& request, Progress& progress) {
    return machine.scan(request, progress).map(withNames);
}

Result<OpenedSource> openSource(const std::string& source, const SourceOptions& options, Progress& progress) {
    const std::string_view text = source;
    if (text.starts_with("pid:") || text.starts_with("name:")) {
        return openLive(text, options, progress);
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
    return openLive(text, options, progress);
}

} // namespace fragscope

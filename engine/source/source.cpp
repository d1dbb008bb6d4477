#include "engine/source/source.h"

#include "engine/analysis/names/names.h"
#include "engine/base/units.h"
#include "engine/os/files.h"
#include "engine/source/choice.h"
#include "engine/source/family.h"
#include "engine/source/file_source.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// A folder is not a source, and one named after its program ("./node") should not hide that program.
bool isFile(std::string_view path) {
    std::error_code ignored;
    const auto status = std::filesystem::status(pathFromUtf8(path), ignored);
    return std::filesystem::exists(status) && !std::filesystem::is_directory(status);
}

Result<Source> openLive(const std::string& text, const SourceOptions& options, Progress& progress) {
    const auto find = [&](const ProcessChoice& choice) {
        return choice.pid ? Result<Process>(Process{.pid = choice.pid})
                          : findByName(*options.machine, choice,
                                       text.starts_with("name:") ? "process" : "file or process", progress);
    };
    return parseProcessChoice(text)
        .and_then(find)
        .and_then([&](const Process& process) {
            return captureProcess(*options.machine,
                                  {.pid = process.pid.value_or(0),
                                   .detail = options.detail,
                                   .startTime = process.startTime,
                                   .leaks = options.leaks},
                                  progress);
        })
        .map([&](const CapturePtr& capture) {
            return Source{.name = text, .machine = options.machine, .captures = {capture}};
        });
}

} // namespace

SampleReaderPtr Source::samples() const {
    if (file) {
        return samplesOf(file);
    }
    return log ? samplesOf(log) : nullptr;
}

std::string Source::doubtAboutItsEnd() const {
    return file && !file->isFinished() ? fmt::format("{} is still being written, or was never closed by its writer, so "
                                                     "its last captures may be missing.",
                                                     name)
                                       : "";
}

Result<CapturePtr> captureProcess(Probe& machine, const ScanRequest& request, Progress& progress) {
    return machine.scan(request, progress).map(withNames).map([&](CapturePtr&& capture) {
        return request.detail == Detail::Heap ? withItsWorkers(std::move(capture), machine, progress) : capture;
    });
}

Result<Source> openSource(const std::string& text, const SourceOptions& options, Progress& progress) {
    if (text.starts_with("pid:") || text.starts_with("name:") || text.starts_with("container:")) {
        return openLive(text, options, progress);
    }
    const std::size_t at = isFile(text) ? std::string::npos : text.rfind('@');
    const auto number = at == std::string::npos ? std::nullopt : parseNumber<std::size_t>(text.substr(at + 1));
    const bool wantsPeak = at != std::string::npos && text.ends_with("@peak");
    const std::string name = number || wantsPeak ? text.substr(0, at) : text;
    const bool looksLikePath = name.find_first_of("/\\") != std::string::npos || name.ends_with(".fragscope");
    if (!looksLikePath && name != "-" && !isFile(name)) {
        return openLive(text, options, progress);
    }
    return readFileOrInput(name, options, progress)
        .and_then([&](Source&& source) { return narrowed(std::move(source), options.process, number); })
        .and_then([&](Source&& source) {
            return editorFor(options.naming).map([&](TraceEditor&& editor) {
                source.editTrace = std::move(editor);
                source.picked = wantsPeak ? peakOf(source) : source.picked;
                return std::move(source);
            });
        });
}

Result<Source> openText(std::string_view bytes, const std::string& name, const SourceOptions& options,
                        Progress& progress) {
    return readBytes(bytes, name, options, progress).and_then([&](Source&& source) {
        return narrowed(std::move(source), options.process, std::nullopt);
    });
}

} // namespace fragscope

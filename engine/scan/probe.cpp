#include "engine/scan/probe.h"

#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace fragscope {
namespace {

constexpr std::size_t mostPidsListed = 12;

class LocalProbe : public Probe {
public:
    Result<std::vector<ListedProcess>> list(Progress& /*progress*/) override { return listProcesses(); }
    Result<CapturePtr> scan(const ScanRequest& request, Progress& progress) override {
        return scanProcess(request, progress);
    }
    Result<Sample> sampleMachine(Progress& /*progress*/) override { return fragscope::sampleMachine(); }
};

} // namespace

ProbePtr thisMachine() {
    static const ProbePtr probe = std::make_shared<LocalProbe>();
    return probe;
}

Result<Sample> sampleAll(Probe& probe, Progress& progress) {
    return probe.sampleMachine(progress).and_then([&](Sample&& sample) {
        return probe.list(progress).map([&](const std::vector<ListedProcess>& all) {
            for (const ListedProcess& listed : all) {
                sample.processes.push_back({keyOf(listed.process), {{listed.virtualBytes, listed.residentBytes}}});
            }
            sample.sortProcesses();
            return std::move(sample);
        });
    });
}

Result<ProcessChoice> parseProcessChoice(std::string_view text) {
    if (text.starts_with("name:")) {
        return ProcessChoice{.name = std::string(text.substr(5))};
    }
    const bool isMarked = text.starts_with("pid:");
    if (!isMarked && (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos)) {
        return ProcessChoice{.name = std::string(text)};
    }
    text.remove_prefix(isMarked ? 4 : 0);
    if (const auto pid = parseNumber<Pid>(text)) {
        return ProcessChoice{pid};
    }
    return fail(Cause::BadInput, fmt::format(R"("{}" is not a possible pid.)", text));
}

bool isNamed(const Process& process, std::string_view name) {
    if (!traitsOf(process.os).hasDosPaths) {
        return process.name == name;
    }
    return equalsIgnoringCase(process.name, name) || equalsIgnoringCase(process.name, std::string(name) + ".exe");
}

Result<Process> findByName(Probe& probe, std::string_view name, std::string_view whenMissing, Progress& progress) {
    auto processes = probe.list(progress);
    if (!processes) {
        return fail(processes.error());
    }
    std::erase_if(*processes, [name](const ListedProcess& listed) { return !isNamed(listed.process, name); });
    if (processes->empty()) {
        return fail(Cause::NotFound, fmt::format(R"(There is no {} named "{}".)", whenMissing, name));
    }
    if (processes->size() == 1) {
        return processes->front().process;
    }
    std::vector<Pid> shown;
    for (const ListedProcess& listed : std::span(*processes).first(std::min(processes->size(), mostPidsListed))) {
        shown.push_back(listed.process.pid.value_or(0));
    }
    return fail(Cause::BadInput,
                fmt::format(R"({} processes are named "{}": {}{}.)", processes->size(), name, fmt::join(shown, ", "),
                            shown.size() < processes->size() ? ", and more" : ""),
                "Give the pid of one.");
}

} // namespace fragscope

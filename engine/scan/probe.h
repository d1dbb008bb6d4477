#pragma once

#include "engine/scan/scan.h"

namespace fragscope {

/// A machine whose processes can be looked at: this one, or one at the far end of a command. Any thread may use it.
class Probe {
public:
    virtual ~Probe() = default;

    // As the functions of engine/scan.
    virtual Result<std::vector<ListedProcess>> list(Progress& progress) = 0;
    virtual Result<CapturePtr> scan(const ScanRequest& request, Progress& progress) = 0;
    virtual Result<Sample> sampleMachine(Progress& progress) = 0;
};

using ProbePtr = std::shared_ptr<Probe>;

ProbePtr thisMachine();

/// The machine with the sizes of all of its processes.
Result<Sample> sampleAll(Probe& probe, Progress& progress);

/// A process as a user names it: "4312", "pid:4312", "java" or "name:java".
struct ProcessChoice {
    std::optional<Pid> pid;
    std::string name;
};

Result<ProcessChoice> parseProcessChoice(std::string_view text);

/// On Windows, in any letter case and with or without ".exe".
bool isNamed(const Process& process, std::string_view name);

/// Fails unless exactly one process has the name. `whenMissing` is what there is none of: "process".
Result<Process> findByName(Probe& probe, std::string_view name, std::string_view whenMissing, Progress& progress);

} // namespace fragscope

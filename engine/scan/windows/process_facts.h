#pragma once

#include "engine/import/windows/structures.h"
#include "engine/model/process.h"
#include "engine/os/windows/system.h"

namespace fragscope {

/// The facts about a process that Windows gives to any user.
struct SystemProcess {
    Pid pid = 0;
    std::uint64_t startTime = 0;
    std::string name;
    Bytes virtualBytes = 0;
    Bytes residentBytes = 0;
    std::vector<std::uint32_t> threadIds;
};

/// Lists the processes that still have a thread, sorted by pid.
std::vector<SystemProcess> systemProcesses();

/// Describes the process, and adds the facts that `handle` gives access to. `handle` may be null.
Process describeProcess(const SystemProcess& process, HANDLE handle);

std::vector<WindowsThread> threadsOf(const SystemProcess& process);

std::string hostName();

} // namespace fragscope

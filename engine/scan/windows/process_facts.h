#pragma once

#include "engine/import/windows/structures.h"
#include "engine/model/process.h"
#include "engine/os/windows/system.h"

namespace fragscope {

/// What the system tells anyone of a process.
struct SystemProcess {
    Pid pid = 0;
    std::uint64_t startTime = 0;
    std::string name;
    Bytes virtualBytes = 0;
    Bytes residentBytes = 0;
    std::vector<std::uint32_t> threadIds;
};

/// Those with a thread left, by pid.
std::vector<SystemProcess> systemProcesses();

/// Adds what `handle`, which may be null, gives access to.
Process describeProcess(const SystemProcess& process, HANDLE handle);

std::vector<WindowsThread> threadsOf(const SystemProcess& process);

std::string hostName();

} // namespace fragscope

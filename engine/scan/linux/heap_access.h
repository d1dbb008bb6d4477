#pragma once

#include "engine/base/pid.h"
#include "engine/os/linux/proc_dir.h"

#include <optional>
#include <string>

namespace fragscope {

/// Says why this user may read the map of a process but not its memory, and gives a command that can. `scope` is the
/// value of kernel.yama.ptrace_scope, where the kernel has it.
std::string whyHeapIsDenied(Pid pid, std::optional<std::uint64_t> scope, bool isRoot);

/// The values that a process has handed to the kernel, and may have kept nowhere else: the data of its epoll entries,
/// and the arguments of the system calls that its threads are waiting in.
std::vector<Address> valuesHeldByKernel(const ProcDir& task);

} // namespace fragscope

#pragma once

#include "engine/import/linux/stacks.h"
#include "engine/model/process.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// Asks the kernel where the stack of each thread except the first is, without stopping any thread.
std::vector<ThreadClue> readThreadClues(const ProcDir& task, const Process& process);

} // namespace fragscope

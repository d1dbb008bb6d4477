#pragma once

#include "engine/import/linux/stacks.h"
#include "engine/model/process.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// Asks the kernel where each thread but the first keeps its stack, without stopping any.
std::vector<ThreadClue> readThreadClues(const ProcDir& task, const Process& process);

} // namespace fragscope

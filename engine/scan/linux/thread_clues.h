#pragma once

#include "engine/import/linux/stacks.h"
#include "engine/model/process.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// Asks the kernel where the stack of each thread except the first is, without stopping any thread.
std::vector<ThreadClue> readThreadClues(const ProcDir& task, const Process& process, bool mayTrace);

/// Empty for a thread that still has the name that it inherited from its program.
std::string nameOfThread(const ProcDir& task, std::uint32_t threadId, std::string_view program);

/// The mappings that may hold stacks with guard markers: those that have no guard mapping below them.
RangeSet unguardedStacks(const ProcMaps& maps, std::span<const ThreadClue> clues);

} // namespace fragscope

#pragma once

#include "engine/analysis/traces/trial_verdict.h"
#include "engine/trace/hooked_process.h"

namespace fragscope {

/// Runs the command once under its own allocator, once with low-fragmentation settings, and once under each other
/// allocator that is installed. `onRun` is told the name of each as it starts.
Result<Trial> runTrial(const Launch& launch, const std::function<void(const std::string&)>& onRun, Progress& progress);

} // namespace fragscope

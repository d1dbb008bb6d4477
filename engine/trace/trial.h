#pragma once

#include "engine/analysis/traces/trial_verdict.h"
#include "engine/trace/injector.h"

namespace fragscope {

/// Runs the command once as it is, and once in each of variantsFor(). `onRun` is told the name of each as it starts.
Result<Trial> runTrial(const Launch& launch, const std::function<void(const std::string&)>& onRun, Progress& progress);

} // namespace fragscope

#pragma once

#include "engine/base/progress.h"
#include "engine/import/windows/working_set.h"
#include "engine/os/windows/system.h"

namespace fragscope {

/// The returned calls give up once `progress` is cancelled, and must not outlive it.
WorkingSetCalls workingSetCallsFor(HANDLE process, const Progress& progress);

} // namespace fragscope

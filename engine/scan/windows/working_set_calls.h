#pragma once

#include "engine/import/windows_working_set.h"
#include "engine/model/progress.h"
#include "engine/scan/windows/system.h"

namespace fragscope {

/// They give up once `progress` is cancelled, and must not outlive it.
WorkingSetCalls workingSetCallsFor(HANDLE process, const Progress& progress);

} // namespace fragscope

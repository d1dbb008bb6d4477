#pragma once

#include "engine/base/result.h"
#include "engine/model/process.h"
#include "engine/os/windows/system.h"

namespace fragscope {

struct OpenedProcess {
    Handle handle;
    /// False for one that gives only its layout, such as a protected process.
    bool canRead = false;
};

/// With the least access that serves: to query and to read, never to write, suspend or inject. The debug privilege
/// is switched on only when that is refused.
Result<OpenedProcess> openForScan(Pid pid);

/// Only to ask its name, width and user. Null if even that is refused.
Handle openForListing(Pid pid);

/// Without asking to read it, as security products take that, asked of every process, for an attack.
bool looksScannable(Pid pid);

bool hasExited(HANDLE process);

} // namespace fragscope

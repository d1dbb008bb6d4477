#pragma once

#include "engine/base/result.h"
#include "engine/model/process.h"
#include "engine/os/windows/system.h"

namespace fragscope {

struct OpenedProcess {
    Handle handle;
    /// False if only the layout can be read, as with a protected process.
    bool canRead = false;
};

/// Opens the process with the least access needed: to query and to read, never to write, suspend or inject. The debug
/// privilege is enabled only if that access is refused.
Result<OpenedProcess> openForScan(Pid pid);

/// Opens the process only to query its name, bitness and user. Returns null if even that is refused.
Handle openForListing(Pid pid);

/// Does not request read access, because security products treat such a request to every process as an attack.
bool looksScannable(Pid pid);

/// Whether this process runs as administrator.
bool isElevated();

bool hasExited(HANDLE process);

} // namespace fragscope

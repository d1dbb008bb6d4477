#pragma once

#include "engine/analysis/names.h"
#include "engine/scan/scan.h"

namespace fragscope {

/// A live process as openSource() gives it, for a caller that already knows which one it wants.
inline Result<CapturePtr> captureProcess(const ScanRequest& request, Progress& progress) {
    return scanProcess(request, progress).map(withNames);
}

} // namespace fragscope

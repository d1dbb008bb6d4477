#pragma once

#include "engine/analysis/findings/findings.h"

namespace fragscope {

/// What a check looks at.
struct Subject {
    const Capture& capture;
    const Figures& figures;
    /// Null unless the heap was read or traced.
    const Heap* heap;
};

using Check = std::optional<Finding>(const Subject&);

// heap_findings.cpp. These need the heap.
Check checkHeapHoles;
Check checkHeapLeak;

// limit_findings.cpp
Check checkFailedRequest;
Check checkMapCount;
Check checkAddressLimit;
Check checkDataLimit;

// runtime_findings.cpp
Check checkStackLeak;
Check checkArenas;
Check checkHugePages;

// space_findings.cpp. These need to know which addresses are free.
Check checkGranularity;
Check checkLargeAddressFlag;
Check checkSplitByModule;
Check checkScatteredFree;
Check checkExhaustion;

} // namespace fragscope

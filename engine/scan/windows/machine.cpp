#include "engine/scan/common.h"
#include "engine/scan/scan.h"
#include "engine/scan/windows/process_facts.h"

namespace fragscope {

Sample sampleMachine() {
    MEMORYSTATUSEX status{.dwLength = sizeof(status)};
    return ::GlobalMemoryStatusEx(&status) != 0 ? machineSample(hostName(), status.ullTotalPhys, status.ullAvailPhys)
                                                : machineSample(hostName(), std::nullopt, std::nullopt);
}

} // namespace fragscope

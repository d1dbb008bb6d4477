#include "engine/scan/common.h"
#include "engine/scan/linux/process_facts.h"
#include "engine/scan/scan.h"

namespace fragscope {

Sample sampleMachine() {
    const std::string memory =
        ProcDir::root().and_then([](const ProcDir& proc) { return proc.read("meminfo"); }).value_or("");
    return machineSample(hostName(), kibibytesAfter(memory, "MemTotal:"), kibibytesAfter(memory, "MemAvailable:"));
}

} // namespace fragscope

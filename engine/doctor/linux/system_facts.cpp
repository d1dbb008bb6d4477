#include "engine/doctor/system_facts.h"

#include "engine/base/units.h"
#include "engine/scan/linux/process_facts.h"
#include "engine/scan/linux/target_limits.h"

#include <fmt/format.h>
#include <linux/capability.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace fragscope {

std::string describeThisSystem() {
    utsname system{};
    ::uname(&system);
    return fmt::format("{} {} on {}, with pages of {}", &system.sysname[0], &system.release[0], &system.machine[0],
                       formatSize(systemPageSize()));
}

std::vector<MissingPermission> missingPermissions() {
    const auto proc = ProcDir::root();
    if (!proc) {
        return {{"proc", "No process can be read without /proc.", R"(Run "mount -t proc proc /proc".)"}};
    }
    const bool mayDebug = hasCapability(proc->read("self/status").value_or(""), CAP_SYS_PTRACE);
    const std::string elevate = ::geteuid() == 0
                                    ? "Give it CAP_SYS_PTRACE. In a container, start with --cap-add SYS_PTRACE."
                                    : "Run fragscope-cli with sudo.";
    std::vector<MissingPermission> missing;
    if (!mayDebug) {
        missing.push_back({"other-users", "Other users' processes cannot be read.", elevate});
    }
    const std::uint64_t scope = proc->readNumber("sys/kernel/yama/ptrace_scope").value_or(0);
    if (scope >= 3 || (scope > 0 && !mayDebug)) {
        missing.push_back(
            {"debugger",
             fmt::format("With kernel.yama.ptrace_scope = {}, the heap of {} cannot be read, nor can it be joined.",
                         scope, scope == 1 ? "a process that fragscope did not start" : "a running process"),
             scope >= 3 ? "Only a reboot lifts that. Open a core dump of the process instead." : elevate});
    }
    return missing;
}

} // namespace fragscope

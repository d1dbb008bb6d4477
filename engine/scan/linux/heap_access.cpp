#include "engine/scan/linux/heap_access.h"

#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {

std::string whyHeapIsDenied(Pid pid, std::optional<std::uint64_t> scope, bool isRoot) {
    const std::string lead =
        fmt::format("The heap of process {} was not read: that takes a debugger's permission", pid);
    if (scope >= 3U) {
        return lead + ", which kernel.yama.ptrace_scope = 3 refuses to everyone until the next boot. Open a core dump "
                      "of the process instead.";
    }
    if (isRoot) {
        return lead + ", for which even root needs the CAP_SYS_PTRACE capability. In a container, start with --cap-add "
                      "SYS_PTRACE.";
    }
    const char* cause = "the system's security policy refuses";
    if (scope == 1U) {
        cause = "kernel.yama.ptrace_scope = 1 gives only for a program's own children";
    } else if (scope == 2U) {
        cause = "kernel.yama.ptrace_scope = 2 gives only to an administrator";
    }
    return fmt::format(R"({}, which {}. Run "sudo fragscope-cli heap {}".)", lead, cause, pid);
}

std::vector<Address> valuesHeldByKernel(const ProcDir& task) {
    std::vector<Address> values;
    for (const std::uint32_t descriptor : task.numberedEntries("fd")) {
        if (task.readLink(fmt::format("fd/{}", descriptor)) == "anon_inode:[eventpoll]") {
            const std::string entries = task.read(fmt::format("fdinfo/{}", descriptor)).value_or("");
            constexpr std::string_view key = "data:";
            for (std::size_t at = entries.find(key); at != std::string::npos; at = entries.find(key, at + 1)) {
                // The kernel pads the 64 bits to 16 digits. A 32-bit program's pointer is only the lower half.
                const auto words = splitWords(std::string_view(entries).substr(at + key.size(), 18));
                const Address value = words.empty() ? 0 : parseAddress(words.front()).value_or(0);
                values.insert(values.end(), {value, value & 0xffffffff});
            }
        }
    }
    for (const std::uint32_t thread : task.numberedEntries("task")) {
        const std::string call = task.read(fmt::format("task/{}/syscall", thread)).value_or("");
        for (const std::string_view word : splitWords(call)) {
            values.push_back(parseAddress(word).value_or(0));
        }
    }
    return values;
}

} // namespace fragscope

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/linux/join.h"

#include <fmt/format.h>
#include <unistd.h>

namespace fragscope {
namespace {

constexpr const char* launchItInstead = R"(Launch it under "fragscope-cli trace" instead.)";

bool hasModuleNamed(const Capture& capture, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(capture.modules(), [&](const Module& module) {
        const std::string_view name = fileName(capture.text(module.path));
        return std::ranges::any_of(starts, [name](std::string_view start) { return name.starts_with(start); });
    });
}

/// A container's own filter is on fragscope too, if it runs there, and so allows all that the hook does.
bool hasStricterSeccomp(std::string_view status, std::string_view ownStatus) {
    const auto same = [&](const char* key) { return wordAfter(status, key) == wordAfter(ownStatus, key); };
    const std::string_view mode = wordAfter(status, "Seccomp:");
    return !mode.empty() && mode != "0" &&
           (!same("Seccomp:") || !same("Seccomp_filters:") || wordAfter(status, "Seccomp_filters:").empty());
}

Result<void> checkSurroundings(const Capture& running, const ProcDir& folder, const ProcDir& self,
                               const std::filesystem::path& hook) {
    for (const char* const kind : {"ns/pid", "ns/ipc"}) {
        if (const auto theirs = folder.readLink(kind); theirs && theirs != self.readLink(kind)) {
            return failToJoin(running, Cause::Denied,
                              "it is in a container or sandbox, and cannot share memory with fragscope",
                              "Run fragscope-cli inside that container.");
        }
    }
    if (::access(hook.c_str(), R_OK) != 0) {
        return failToJoin(running, Cause::NotFound, "it needs a hook for its bitness, which is not installed");
    }
    if (const auto file = folder.open("root" + hook.native()); !file && file.error() == ENOENT) {
        return failToJoin(running, Cause::NotFound, fmt::format("it does not see the hook, {}", hook.native()),
                          "Install fragscope where the process sees it, such as under /usr.");
    }
    return {};
}

} // namespace

Result<Joinable> checkJoinable(const Capture& running, const ProcDir& folder) {
    const auto self = ProcDir::root().and_then([](const ProcDir& proc) { return proc.folder("self"); });
    const std::string status = folder.read("status").value_or("");
    if (status.empty() || !self) {
        return failToJoin(running, Cause::TargetGone, "it has exited");
    }
    if (running.process().pid == static_cast<Pid>(::getpid())) {
        return failToJoin(running, Cause::BadInput, "it is this fragscope");
    }
    if (!hasModuleNamed(running, {"libc.so.6", "libc-2."})) {
        return failToJoin(running, Cause::BadInput,
                          hasModuleNamed(running, {"ld-", "linker"}) ? "it does not use glibc"
                                                                     : "it is linked statically",
                          R"("fragscope-cli record" follows its memory without a hook.)");
    }
    if (hasStricterSeccomp(status, self->read("status").value_or(""))) {
        return failToJoin(running, Cause::Denied, "its seccomp filter could kill it for the hook's system calls",
                          launchItInstead);
    }
    if (wordAfter(status, "x86_Thread_features:") == "shstk") {
        return failToJoin(running, Cause::Denied, "it has a shadow stack", launchItInstead);
    }
    if (const std::string_view tracer = wordAfter(status, "TracerPid:"); tracer != "0") {
        return failToJoin(running, Cause::Denied, fmt::format("a debugger (pid {}) is attached to it", tracer));
    }
    if (wordAfter(status, "State:") == "T") {
        return failToJoin(running, Cause::BadInput, "it is stopped", "Send it SIGCONT first.");
    }
    // The line has the real user, and then the effective one.
    const std::vector<std::string_view> users = splitWords(std::string_view(status).substr(status.find("\nUid:"), 64));
    Joinable target{installedHookFolder() / std::to_string(running.process().bits.value_or(64)) / hook::hookName,
                    parseNumber<std::uint32_t>(users.at(2)).value_or(0)};
    return checkSurroundings(running, folder, *self, target.hook).map([&] { return std::move(target); });
}

} // namespace fragscope

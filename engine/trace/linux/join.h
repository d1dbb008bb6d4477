#pragma once

#include "engine/os/linux/proc_dir.h"
#include "engine/trace/injector.h"

namespace fragscope {

struct Joinable {
    /// The hook of the process's bitness.
    std::filesystem::path hook;
    std::uint32_t user = 0;
};

/// Refuses a process that cannot be joined safely, without touching it. `folder` is its own in /proc.
Result<Joinable> checkJoinable(const Capture& running, const ProcDir& folder);

/// Sends one of the process's threads to load the hook and give it the ring, and does not wait for that.
Result<void> loadHook(const Capture& running, const ProcDir& folder, const Joinable& target, int ringId);

} // namespace fragscope

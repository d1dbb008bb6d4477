#pragma once

#include "engine/base/result.h"
#include "engine/os/windows/system.h"

#include <filesystem>

namespace fragscope {

/// The hook of the process's bitness. The error completes a sentence that starts with "it".
Result<std::filesystem::path> hookFor(HANDLE process);

/// Has the process load the hook: on its first thread, which must still be suspended, or else with `threadId` 0 on a
/// new one. The error is the system's.
Result<void> loadHook(HANDLE process, std::uint32_t threadId, const std::filesystem::path& hook);

tl::unexpected<Error> failWith(DWORD error);

} // namespace fragscope

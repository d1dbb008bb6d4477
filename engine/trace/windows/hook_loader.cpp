#include "engine/trace/windows/hook_loader.h"

#include "engine/os/file_system.h"
#include "engine/os/files.h"
#include "engine/os/program.h"
#include "engine/trace/injector.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

int bitsOf(HANDLE process) {
    return bitsOfMachine(machineOf(process).value_or(IMAGE_FILE_MACHINE_AMD64));
}

Result<void> awaitLauncher(const std::unique_ptr<Subprocess>& launcher) {
    constexpr int longestWait = 30'000;
    for (int waited = 0; !launcher->exitStatus() && waited < longestWait; ++waited) {
        ::Sleep(1);
    }
    const int error = launcher->exitStatus().value_or(ERROR_TIMEOUT);
    return error == 0 ? Result<void>() : failWith(error);
}

} // namespace

tl::unexpected<Error> failWith(DWORD error) {
    return fail(error == ERROR_ACCESS_DENIED ? Cause::Denied : Cause::System,
                messageFor({static_cast<int>(error), std::system_category()}));
}

std::filesystem::path installedHookFolder() {
    return ownProgram().parent_path();
}

Result<std::filesystem::path> hookFor(HANDLE process) {
    const USHORT machine = machineOf(process).value_or(IMAGE_FILE_MACHINE_AMD64);
    const std::filesystem::path hook = installedHookFolder() / fmt::format("fragscope-hook{}.dll", bitsOf(process));
    if (machine != IMAGE_FILE_MACHINE_AMD64 && machine != IMAGE_FILE_MACHINE_I386) {
        return fail(Cause::BadInput, "is an ARM program, and only x86 and x64 ones can be hooked");
    }
    std::error_code missing;
    return exists(hook, missing) ? Result<std::filesystem::path>(hook)
                                 : fail(Cause::NotFound, "needs a hook for its bitness, which is not installed");
}

Result<void> loadHook(HANDLE process, std::uint32_t threadId, const std::filesystem::path& hook) {
    const std::size_t size = (hook.native().size() + 1) * sizeof(wchar_t);
    void* const path = ::VirtualAllocEx(process, nullptr, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    if (!path || ::WriteProcessMemory(process, path, hook.c_str(), size, nullptr) == 0) {
        return failWith(::GetLastError());
    }
    const auto launcher = installedHookFolder() / fmt::format("fragscope-launcher{}.exe", bitsOf(process));
    return Subprocess::start({toUtf8(launcher), std::to_string(::GetProcessId(process)), std::to_string(threadId),
                              std::to_string(toAddress(path))},
                             {Subprocess::Streams::Aside})
        .and_then(awaitLauncher)
        .map([&] {
            // A new process has yet to read the path.
            if (threadId == 0) {
                ::VirtualFreeEx(process, path, 0, MEM_RELEASE);
            }
        });
}

} // namespace fragscope

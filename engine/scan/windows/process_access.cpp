#include "engine/scan/windows/process_access.h"

#include "engine/import/windows/structures.h"
#include "engine/memory/windows/live_memory.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

Handle ownToken(DWORD access) {
    HANDLE token = nullptr;
    ::OpenProcessToken(::GetCurrentProcess(), access, &token);
    return Handle(token);
}

/// Only an elevated process has this privilege and can enable it.
void enableDebugPrivilege() {
    TOKEN_PRIVILEGES privileges{.PrivilegeCount = 1};
    privileges.Privileges[0].Attributes = SE_PRIVILEGE_ENABLED;
    if (::LookupPrivilegeValueW(nullptr, SE_DEBUG_NAME, &privileges.Privileges[0].Luid) != 0) {
        ::AdjustTokenPrivileges(ownToken(TOKEN_ADJUST_PRIVILEGES).get(), FALSE, &privileges, 0, nullptr, nullptr);
    }
}

Error denial(Pid pid) {
    const std::string message = fmt::format("Access to process {} was denied.", pid);
    if (isElevated()) {
        return {Cause::System, message, "Windows or a security product protects it, even from administrators."};
    }
    return {Cause::Denied, message, "It belongs to another user or runs elevated. Run fragscope as administrator."};
}

} // namespace

bool isElevated() {
    TOKEN_ELEVATION elevation{};
    DWORD size = 0;
    ::GetTokenInformation(ownToken(TOKEN_QUERY).get(), TokenElevation, &elevation, sizeof(elevation), &size);
    return elevation.TokenIsElevated != 0;
}

Result<OpenedProcess> openForScan(Pid pid) {
    constexpr DWORD queryAndRead = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | SYNCHRONIZE;
    Handle handle(pid == ::GetCurrentProcessId() ? ::GetCurrentProcess() : ::OpenProcess(queryAndRead, FALSE, pid));
    if (!handle && ::GetLastError() != ERROR_ACCESS_DENIED) {
        return fail(Cause::NotFound, fmt::format("There is no process {}.", pid));
    }
    if (!handle) {
        enableDebugPrivilege();
        handle.reset(::OpenProcess(queryAndRead, FALSE, pid));
    }
    if (handle) {
        // Anti-cheat and antivirus drivers remove rights from a handle without failing the call.
        const bool canRead = !LiveMemory(handle.get()).readWhilePresent({sharedUserData, sharedUserData + 1}).empty();
        return OpenedProcess{std::move(handle), canRead};
    }
    // Falls back to the layout only when elevated. Otherwise, advice to elevate helps more than a map without names.
    handle = isElevated() ? openForListing(pid) : nullptr;
    MEMORY_BASIC_INFORMATION probe{};
    if (handle && ::VirtualQueryEx(handle.get(), nullptr, &probe, sizeof(probe)) != 0) {
        return OpenedProcess{std::move(handle), false};
    }
    return fail(denial(pid));
}

Handle openForListing(Pid pid) {
    return Handle(::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid));
}

bool looksScannable(Pid pid) {
    return (isElevated() ? openForListing(pid) : Handle(::OpenProcess(PROCESS_QUERY_INFORMATION, FALSE, pid))) !=
           nullptr;
}

// GetExitCodeProcess has the exit code while DLLs still detach, which is when a trace takes its last capture.
bool hasExited(HANDLE process) {
    return ::WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
}

} // namespace fragscope

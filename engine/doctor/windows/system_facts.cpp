#include "engine/doctor/system_facts.h"

#include "engine/scan/windows/process_access.h"

#include <fmt/format.h>

extern "C" LONG WINAPI RtlGetVersion(OSVERSIONINFOW* version); // NOLINT(readability-identifier-naming): from ntdll

namespace fragscope {

std::string describeThisSystem() {
    // GetVersionEx would give the newest version that the manifest names.
    OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof(version)};
    ::RtlGetVersion(&version);
    const bool isWine = ::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
    return fmt::format("Windows {}.{}.{}{}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber,
                       isWine ? ", under Wine" : "");
}

std::vector<MissingPermission> missingPermissions() {
    if (isElevated()) {
        return {};
    }
    return {{"other-users", "Services, and the processes of other users and administrators, cannot be read.",
             "Run fragscope as administrator."}};
}

} // namespace fragscope

#pragma once

#include <array>
#include <cstdint>
#include <cwchar>

namespace fragscope::hook {

/// The name of the "ring" section or the "wake" event that the tracer has made for a process.
inline std::array<wchar_t, 64> objectName(const wchar_t* what, std::uint32_t pid) {
    std::array<wchar_t, 64> name{};
    ::_snwprintf(name.data(), name.size() - 1, L"Local\\fragscope-%ls-%u", what, pid);
    return name;
}

} // namespace fragscope::hook

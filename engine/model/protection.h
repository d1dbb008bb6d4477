#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fragscope {

/// What a region's pages allow. The default allows nothing.
struct Protection {
    bool read : 1 = false;
    bool write : 1 = false;
    bool execute : 1 = false;
    bool copyOnWrite : 1 = false;
    bool guard : 1 = false;
    bool noCache : 1 = false;
    bool writeCombine : 1 = false;

    constexpr bool accessible() const { return read || write || execute; }

    friend constexpr bool operator==(const Protection&, const Protection&) = default;
};

/// "r-x", then any of "+copy", "+guard", "+nocache" and "+writecombine".
std::string formatProtection(Protection protection);
std::optional<Protection> parseProtection(std::string_view text);

} // namespace fragscope

#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace fragscope {

/// Specialise with an array of names in the enumeration's order. Scripts and saved files depend on the names.
/// Spell the array's type out: GCC 12 makes a deduced one writable in only some files, which MinGW cannot link.
template <typename Enum>
inline constexpr auto enumNames = nullptr;

template <typename Enum>
constexpr std::size_t enumCount = [] {
    static_assert(enumNames<Enum>.back() != nullptr, "The array is longer than its list of names");
    return enumNames<Enum>.size();
}();

template <typename Enum>
constexpr std::size_t indexOf(Enum value) {
    return static_cast<std::size_t>(value);
}

template <typename Enum>
constexpr std::string_view nameOf(Enum value) {
    return enumNames<Enum>[indexOf(value)];
}

template <typename Enum>
constexpr std::array<Enum, enumCount<Enum>> allOf() {
    std::array<Enum, enumCount<Enum>> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<Enum>(i);
    }
    return values;
}

template <typename Enum>
constexpr std::optional<Enum> enumNamed(std::string_view name) {
    for (const Enum value : allOf<Enum>()) {
        if (nameOf(value) == name) {
            return value;
        }
    }
    return std::nullopt;
}

} // namespace fragscope

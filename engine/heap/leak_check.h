#pragma once

#include "engine/base/enum_names.h"

#include <cstdint>

namespace fragscope {

/// Whether to look for leaks, which means reading all of a process's data and not only its heaps.
enum class LeakCheck : std::uint8_t { No, IfCheap, Yes };

template <>
inline constexpr std::array<const char*, 3> enumNames<LeakCheck>{"no", "if cheap", "yes"};

} // namespace fragscope

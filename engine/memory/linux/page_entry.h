#pragma once

#include <cstdint>

/// What /proc/PID/pagemap holds for each page.
namespace fragscope::pagemap {

using Entry = std::uint64_t;

constexpr Entry presentBit = Entry{1} << 63;
constexpr Entry swappedBit = Entry{1} << 62;
constexpr Entry fileOrSharedBit = Entry{1} << 61;
constexpr Entry exclusiveBit = Entry{1} << 56;

} // namespace fragscope::pagemap

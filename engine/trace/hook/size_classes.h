#pragma once

#include <bit>
#include <cstddef>

namespace fragscope::hook {

/// Rounds a request up to one of eight size classes per doubling. A freed block then suits the next request of about
/// its size, and at most an eighth is wasted. Smaller and larger sizes are left alone: allocators have their own
/// classes for the small ones, and map the large ones one by one.
constexpr std::size_t roundedToClass(std::size_t size) {
    constexpr std::size_t smallest = 128;
    constexpr std::size_t largest = std::size_t{128} << 10;
    if (size <= smallest || size >= largest) {
        return size;
    }
    const std::size_t step = std::bit_floor(size) / 8;
    return (size + step - 1) & ~(step - 1);
}

} // namespace fragscope::hook

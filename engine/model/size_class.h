#pragma once

#include "engine/base/range.h"

#include <bit>
#include <vector>

namespace fragscope {

/// One bar of a histogram: the blocks from this size up to that of the next class.
struct SizeClass {
    Bytes from = 0;
    std::size_t count = 0;
    Bytes total = 0;

    friend bool operator==(const SizeClass&, const SizeClass&) = default;
};

constexpr std::size_t heapSizeClassCount = 12;

/// Empty classes for the blocks or holes of a heap. They start at 0, 16 and 64 bytes, and go on by factors of four.
inline std::vector<SizeClass> heapSizeClasses() {
    std::vector<SizeClass> classes(heapSizeClassCount);
    for (std::size_t i = 1; i < classes.size(); ++i) {
        classes[i].from = Bytes{4} << (2 * i);
    }
    return classes;
}

/// `classes` came from heapSizeClasses().
inline void countIn(std::vector<SizeClass>& classes, Bytes size, std::size_t count = 1) {
    SizeClass& sizes = classes[std::min<std::size_t>(std::bit_width(size >> 3 | 1) / 2, heapSizeClassCount - 1)];
    sizes.count += count;
    sizes.total += count * size;
}

} // namespace fragscope

#pragma once

#include "engine/model/limits.h"

namespace fragscope {

/// Kernels are commonly built with this floor, which they apply even where mmap_min_addr reads lower.
constexpr Address usualFloor = 64 * kibibyte;
constexpr std::uint64_t usualGuardGapPages = 256;

enum class Processor : std::uint8_t { X86, Other };

/// Infers the ceiling, which Linux does not publish, from the fact that the initial stack lies just below it. Returns
/// the lowest ceiling of any known kernel that `highestUsed` fits under.
Address linuxCeiling(Processor processor, Address highestUsed, Bytes pageSize);

/// The end of a 32-bit address space. A mapping above it shows that the process is 64-bit.
constexpr Address end32Bit = Address{1} << 32;

/// The ranges that the kernel searches for an mmap with no address. `firstMapping` is the first mapping that it placed
/// after exec, usually the dynamic loader, and marks where the search begins.
std::vector<Range> linuxSearchWindows(const Limits& limits, Range firstMapping, bool bottomUp);

} // namespace fragscope

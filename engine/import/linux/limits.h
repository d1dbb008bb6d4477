#pragma once

#include "engine/model/limits.h"

namespace fragscope {

/// Kernels are commonly built with this floor, which they apply even where mmap_min_addr reads lower.
constexpr Address usualFloor = 64 * kibibyte;
constexpr std::uint64_t usualGuardGapPages = 256;

enum class Processor : std::uint8_t { X86, Other };

/// Linux does not publish where a task's address space ends, but it puts the initial stack just below.
/// This is the lowest ceiling that some kernel uses and that `highestUsed` fits under.
Address linuxCeiling(Processor processor, Address highestUsed, Bytes pageSize);

/// Where a 64-bit task's mappings can start without their being taken for a 32-bit one's.
constexpr Address end32Bit = Address{1} << 32;

/// The ranges that the kernel searches for an mmap with no address. `firstMapping` is what it placed first
/// after exec, usually the dynamic loader, and so marks where the search begins.
std::vector<Range> linuxSearchWindows(const Limits& limits, Range firstMapping, bool bottomUp);

} // namespace fragscope

#pragma once

#include "engine/model/region.h"

namespace fragscope {

// The states and types of a MEMORY_BASIC_INFORMATION.
constexpr std::uint32_t memCommit = 0x1000;
constexpr std::uint32_t memReserve = 0x2000;
constexpr std::uint32_t memFree = 0x10000;
constexpr std::uint32_t memPrivate = 0x20000;
constexpr std::uint32_t memMapped = 0x40000;
constexpr std::uint32_t memImage = 0x1000000;

/// The fields of a MEMORY_BASIC_INFORMATION that is not free, as a region with no names yet.
Region windowsRegion(Range range, Address allocationBase, std::uint32_t allocationProtect, std::uint32_t state,
                     std::uint32_t protect, std::uint32_t type);

/// From PAGE_* flags. Nothing for 0, which Windows gives where it does not say.
std::optional<Protection> windowsProtection(std::uint32_t flags);

/// The used regions of a Windows process, in address order.
using WindowsBlocks = std::span<const Region>;

const Region* blockAt(WindowsBlocks blocks, Address address);
/// All of the allocation that holds the address; empty if that is free.
Range allocationAt(WindowsBlocks blocks, Address address);

} // namespace fragscope

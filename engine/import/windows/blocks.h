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

/// Makes a region, with no names yet, from the fields of a MEMORY_BASIC_INFORMATION that is not free.
Region windowsRegion(Range range, Address allocationBase, std::uint32_t allocationProtect, std::uint32_t state,
                     std::uint32_t protect, std::uint32_t type);

/// Converts PAGE_* flags. Returns nothing for 0, which Windows gives when it does not state the protection.
std::optional<Protection> windowsProtection(std::uint32_t flags);

/// The used regions of a Windows process, in address order.
using WindowsBlocks = std::span<const Region>;

const Region* blockAt(WindowsBlocks blocks, Address address);
/// The range of the allocation that contains the address. Empty if the address is free.
Range allocationAt(WindowsBlocks blocks, Address address);

} // namespace fragscope

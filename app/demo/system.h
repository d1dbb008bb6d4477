#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// What the shapes need from the operating system. Failures throw std::runtime_error.
namespace fragscope::demo {

using Block = std::span<std::byte>;

enum class Access : std::uint8_t { None, Read, ReadWrite };

std::size_t pageSize();

struct Gap {
    std::uintptr_t start = 0;
    std::size_t size = 0;
};

/// The longest run of free addresses.
Gap largestGap();

/// Allocates at an address that the system chooses. Returns an empty block if the system refuses.
Block tryAllocate(std::size_t size, Access access);
/// Returns false if the address is already in use.
bool tryReservePageAt(std::uintptr_t address);
void release(Block block);
void protect(Block block, Access access);

/// Runs a thread that is never joined, or on Windows creates a fiber that is never deleted. Returns false if there is
/// no room for its stack.
bool tryLeakStack();

/// Lets the system place the demo's library in open space while `reservation` is held. Returns an address in it.
const void* loadPlugin(Block reservation);

} // namespace fragscope::demo

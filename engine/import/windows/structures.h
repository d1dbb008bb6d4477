#pragma once

#include "engine/import/windows/blocks.h"
#include "engine/import/windows/working_set.h"
#include "engine/memory/process_memory.h"

#include <map>

namespace fragscope {

/// A page that Windows keeps readable, and in memory, in every process.
constexpr Address sharedUserData = 0x7ffe0000;

/// A range whose purpose is known, such as a stack, a heap or a TEB.
struct Landmark {
    Range range;
    Role role = Role::None;
    std::string label;
    std::uint32_t threadId = 0;
    std::string threadName;
};

/// Returns the landmarks in address order, and drops any that overlaps an earlier one.
std::vector<Landmark> keptApart(std::map<Address, Landmark> byStart);

struct WindowsThread {
    std::uint32_t id = 0;
    /// The address of the thread environment block, which may be the 32-bit or the 64-bit one.
    Address teb = 0;
    /// Empty if it has none.
    std::string name;
};

struct WindowsMemory {
    WindowsBlocks blocks;
    const ProcessMemory& bytes;
    /// If this is set, only resident pages are searched for heaps, so that the search pages nothing in.
    const WorkingSet* workingSet = nullptr;
    int bits = 64;
};

/// Finds stacks, heaps, TEBs and PEBs. They are in address order and do not overlap. It never reads a guard page, since
/// reading one disarms it.
std::vector<Landmark> findLandmarks(const WindowsMemory& memory, std::span<const WindowsThread> threads);

} // namespace fragscope

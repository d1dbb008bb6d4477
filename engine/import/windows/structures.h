#pragma once

#include "engine/import/windows/blocks.h"
#include "engine/import/windows/working_set.h"
#include "engine/memory/process_memory.h"

#include <map>

namespace fragscope {

/// A page that Windows keeps readable, and in memory, in every process.
constexpr Address sharedUserData = 0x7ffe0000;

/// A range that is known to be one thing.
struct Landmark {
    Range range;
    Role role = Role::None;
    std::string label;
    std::uint32_t threadId = 0;
};

/// In address order, without those that overlap one before.
std::vector<Landmark> keptApart(std::map<Address, Landmark> byStart);

struct WindowsThread {
    std::uint32_t id = 0;
    /// Its thread environment block, of either width.
    Address teb = 0;
};

struct WindowsMemory {
    WindowsBlocks blocks;
    const ProcessMemory& bytes;
    /// If known, only pages in it are searched for heaps, so that the search pages nothing in.
    const WorkingSet* workingSet = nullptr;
    int bits = 64;
};

/// Stacks, heaps, TEBs and PEBs, in address order and apart. It never reads a guard page, which would disarm it.
std::vector<Landmark> findLandmarks(const WindowsMemory& memory, std::span<const WindowsThread> threads);

} // namespace fragscope

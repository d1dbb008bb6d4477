#pragma once

#include "engine/import/reading/windows_listing.h"

namespace fragscope::formats {

/// An allocation or one of its blocks, as both of VMMap's formats describe it.
struct VmmapRow {
    Range range;
    /// For example "Image (ASLR)", "Heap (Private Data)" or "Free".
    std::string type;
    /// A path, a section, "Thread ID: 7" or "Heap ID: 2 [LOW FRAGMENTATION]".
    std::string details;
    bool committed = false;
    std::optional<Protection> protection;
    Counters counters;
    std::size_t line = 0;
};

/// Adds the blocks to the listing. The allocation's own row fills whatever they do not cover.
void addVmmapAllocation(const VmmapRow& allocation, std::span<const VmmapRow> blocks, WindowsListing& listing);

} // namespace fragscope::formats

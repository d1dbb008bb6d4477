#pragma once

#include "engine/import/linux/proc_maps.h"

#include <functional>

namespace fragscope {

/// A PT_LOAD entry of an ELF file.
struct LoadSegment {
    Address address = 0;
    Bytes fileOffset = 0;
    Bytes fileSize = 0;
    Bytes memorySize = 0;
};

/// Returns the segments of a mapping's file, in address order. The list is empty if the file is not a program, and
/// nullopt if the file cannot be read.
using SegmentReader = std::function<std::optional<std::vector<LoadSegment>>(const Mapping&)>;

struct FoundImage {
    /// The range includes the .bss, so it may end inside a mapping that the kernel merged with the .bss.
    Range range;
    std::uint32_t backing = 0;
    /// The pages between its segments, where the headers are known. The kernel leaves them free for other mappings.
    RangeSet gaps;
};

/// Finds the images, in address order, since Linux does not mark them. An image is a set of private mappings of one
/// file that hold code. They must be laid out as its segments say or, if those cannot be read, be adjacent.
std::vector<FoundImage> findImages(const ProcMaps& maps, Bytes pageSize, const SegmentReader& readSegments);

} // namespace fragscope

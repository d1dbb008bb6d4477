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

/// The segments of the file behind a mapping, in address order: none if it is no program, nothing if unreadable.
using SegmentReader = std::function<std::optional<std::vector<LoadSegment>>(const Mapping&)>;

struct FoundImage {
    /// With its .bss, and so it may end inside a mapping that the kernel merged with the .bss.
    Range range;
    std::uint32_t backing = 0;
};

/// Linux marks no mapping as an image. This finds them, in address order, as private mappings of one file that
/// hold code and lie as its segments say; or, where the segments cannot be read, that merely lie side by side.
std::vector<FoundImage> findImages(const ProcMaps& maps, Bytes pageSize, const SegmentReader& readSegments);

} // namespace fragscope

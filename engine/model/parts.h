#pragma once

#include "engine/base/enum_names.h"
#include "engine/base/range.h"

#include <string>

namespace fragscope {

/// The resident bytes divide into these parts, which sum to the whole. docs/memory.md defines them.
enum class Part : std::uint8_t {
    InUse,
    Pinned,
    Returnable,
    UnreadHeap,
    Unexplained,
    Stacks,
    Globals,
    LazilyFreed,
    SharedMemory,
    CodeAndFiles
};

template <>
inline constexpr std::array<const char*, 10> enumNames<Part>{
    "in-use", "pinned",  "returnable",   "unread-heap",   "unexplained",
    "stacks", "globals", "lazily-freed", "shared-memory", "code-and-files"};

constexpr std::string_view titleOf(Part part) {
    constexpr std::array titles{"Heap, in use",      "Free, pinned",  "Free, returnable", "Heap, not read",
                                "Private, not read", "Stacks",        "Globals",          "Lazily freed",
                                "Shared memory",     "Code and files"};
    return titles[indexOf(part)];
}

/// Whether it takes a heap that was read to know the part.
constexpr bool isInsideHeap(Part part) {
    return part <= Part::Returnable;
}

/// The bytes of each part.
struct PartSizes {
    std::array<Bytes, enumCount<Part>> values{};

    Bytes& operator[](Part part) { return values[indexOf(part)]; }
    Bytes operator[](Part part) const { return values[indexOf(part)]; }
    Bytes total() const {
        Bytes sum = 0;
        for (const Bytes value : values) {
            sum += value;
        }
        return sum;
    }
    Bytes insideHeap() const { return (*this)[Part::InUse] + (*this)[Part::Pinned] + (*this)[Part::Returnable]; }
    Part largest() const { return static_cast<Part>(std::ranges::max_element(values) - values.begin()); }

    friend bool operator==(const PartSizes&, const PartSizes&) = default;
};

/// Resident memory in a range of addresses. Where in the range each byte lies is not known.
struct PartRun {
    Range range;
    Bytes size = 0;
    /// How much of `size` belongs to `part`. The remainder belongs to `rest`.
    Bytes inPart = 0;
    Part part = Part::Unexplained;
    Part rest = Part::Unexplained;
};

/// A stretch of the Memory view under one name. It reaches to the start of the next.
struct Area {
    Address start = 0;
    std::string name;

    friend bool operator==(const Area&, const Area&) = default;
};

} // namespace fragscope

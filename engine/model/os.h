#pragma once

#include "engine/base/enum_names.h"

namespace fragscope {

/// Other is a system that is known only from its dumps, such as a BSD. Unknown is for a source that does not say.
enum class Os : std::uint8_t { Linux, Windows, Other, MacOs, Unknown };

template <>
inline constexpr std::array<const char*, 5> enumNames<Os>{"linux", "windows", "other", "macos", "unknown"};

/// How a system behaves. Code tests a trait and not the Os, so a new system needs only one more entry in os.cpp.
struct OsTraits {
    const char* displayName = "";
    /// A backslash also separates folders, letter case does not matter, and a program's name ends in ".exe".
    bool hasDosPaths = false;
    /// The system remembers each allocation as it was made. Other systems merge neighbouring mappings that are alike.
    bool keepsAllocations = false;
    /// The system reports which part of a file is mapped.
    bool givesFileOffsets = false;
    /// The system limits each process's address space, data and mappings, and searches only some ranges for room.
    bool hasProcessLimits = false;
    std::optional<std::uint64_t> defaultMappingLimit;
    /// The system may promise more memory than it has. When it does not, it keeps a reserve below its commit limit.
    bool overcommits = false;
    /// Programs are PE images, with preferred bases, version resources and the large-address-aware flag.
    bool loadsPeImages = false;
    /// A stack grows through a page that is marked as a guard.
    bool marksGuardPages = false;
    /// A child can start as a copy of its parent, and share its pages until one of them writes.
    bool forks = false;
    bool hasFibers = false;
    /// The system itself makes heaps, and fills them by calls that a trace does not see.
    bool hasSystemHeaps = false;
    bool mayRunGlibc = false;
    bool hasTransparentHugePages = false;
    bool givesSwappedPages = false;
    bool givesWindowTitles = false;

    bool hasReadableHeaps() const { return mayRunGlibc || hasSystemHeaps; }
};

const OsTraits& traitsOf(Os os);

} // namespace fragscope

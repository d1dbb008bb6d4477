#pragma once

#include "engine/base/enum_names.h"

#include <string>

namespace fragscope {

/// Why a capture may be incomplete or inexact.
enum class WarningCode : std::uint8_t {
    /// The warning is from a file whose format had no codes.
    Unknown,
    InferredAddressSpace,
    UnreadableRows,
    OverlappingRows,
    TotalsDiffer,
    MayBeAnExcerpt,
    UnknownFreeSpace,
    UnknownProtections,
    WrittenByGdb,
    CutShort,
    ChangedDuringScan,
    ProtectedProcess,
    UnknownPages,
    /// This user may read the map of the process, but not its memory.
    HeapDenied
};

template <>
inline constexpr std::array<const char*, 14> enumNames<WarningCode>{"unknown",
                                                                    "inferred-address-space",
                                                                    "unreadable-rows",
                                                                    "overlapping-rows",
                                                                    "totals-differ",
                                                                    "may-be-an-excerpt",
                                                                    "unknown-free-space",
                                                                    "unknown-protections",
                                                                    "written-by-gdb",
                                                                    "cut-short",
                                                                    "changed-during-scan",
                                                                    "protected-process",
                                                                    "unknown-pages",
                                                                    "heap-denied"};

struct Warning {
    WarningCode code = WarningCode::Unknown;
    /// Sentences for the user. Code must test `code`, and never this text.
    std::string text;

    friend bool operator==(const Warning&, const Warning&) = default;
};

} // namespace fragscope

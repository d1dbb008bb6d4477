#pragma once

#include "engine/base/enum_names.h"

#include <string>

namespace fragscope {

/// Why a capture is less than it seems.
enum class WarningCode : std::uint8_t {
    /// It is from a file whose format had no codes.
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
    UnknownPages
};

template <>
inline constexpr std::array enumNames<WarningCode>{"unknown",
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
                                                   "unknown-pages"};

struct Warning {
    WarningCode code = WarningCode::Unknown;
    /// Sentences for the user. Code goes by `code`, and never reads them.
    std::string text;

    friend bool operator==(const Warning&, const Warning&) = default;
};

} // namespace fragscope

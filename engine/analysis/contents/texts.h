#pragma once

#include "engine/base/progress.h"
#include "engine/memory/process_memory.h"
#include "engine/model/capture.h"

namespace fragscope {

enum class Encoding : std::uint8_t { Utf8, Utf16 };

template <>
inline constexpr std::array<const char*, 2> enumNames<Encoding>{"utf-8", "utf-16"};

struct FoundText {
    Range range;
    Encoding encoding = Encoding::Utf8;
    /// In UTF-8, whatever its encoding in memory.
    std::string text;
};

struct TextSearch {
    /// In characters.
    std::size_t shortest = 6;
    /// If not empty, only texts that contain this are found, however short. The case of ASCII letters does not matter.
    std::string containing;
    /// The search stops when it has found this many texts, or 256 bytes for each of them.
    std::size_t mostTexts = 1'000'000;
};

struct FoundTexts {
    /// In address order.
    std::vector<FoundText> texts;
    Bytes read = 0;
    /// Committed bytes that were not in RAM, or not in the dump.
    Bytes absent = 0;
    /// Set if the search stopped at its limit. Another can go on from here.
    std::optional<Address> stoppedAt;
};

/// Finds the runs of printable characters in the committed memory of `ranges`. A run of over 64 KiB comes in pieces.
/// Almost any two bytes are a character in UTF-16, so there only Latin, Greek and Cyrillic letters count, and those of
/// `containing`.
FoundTexts findTexts(const Capture& capture, const ProcessMemory& memory, const RangeSet& ranges,
                     const TextSearch& search, const Progress& progress);

} // namespace fragscope

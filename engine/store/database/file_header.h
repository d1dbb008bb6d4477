#pragma once

#include "engine/base/range.h"
#include "engine/base/result.h"

#include <array>
#include <optional>

namespace fragscope {

constexpr std::size_t fileHeaderSize = 100;

/// Whether `header` could be the start of an SQLite database, even a truncated one.
bool startsAsDatabase(std::string_view header);

/// True for a capture file of any format version, complete or not.
bool startsAsCaptureFile(std::string_view header);

/// Fails with the reason if a file that starts with `header` is not a capture file that this version can read. SQLite
/// would call all such files "malformed", and would not notice a truncated last page.
Result<void> checkFileHeader(std::string_view name, std::string_view header, Bytes fileSize);

/// The header bytes that say whether the file has a write-ahead log. A recording has one until it is closed.
constexpr std::array<std::size_t, 2> journalModeOffsets{18, 19};
constexpr char plainJournalMode = 1;

} // namespace fragscope

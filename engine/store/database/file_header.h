#pragma once

#include "engine/base/range.h"
#include "engine/base/result.h"

#include <array>
#include <optional>

namespace fragscope {

constexpr std::size_t fileHeaderSize = 100;

/// Whether a file that starts so is an SQLite database, or the start of one.
bool startsAsDatabase(std::string_view header);

/// Of any version, whole or not.
bool startsAsCaptureFile(std::string_view header);

/// Says why a file that starts with `header` is no capture file that this version can read. SQLite would call all
/// such files "malformed", and would not notice a last page that is cut short.
Result<void> checkFileHeader(std::string_view name, std::string_view header, Bytes fileSize);

/// Where the header says that the file has a write-ahead log, as a recording does until it is closed.
constexpr std::array<std::size_t, 2> journalModeOffsets{18, 19};
constexpr char plainJournalMode = 1;

} // namespace fragscope

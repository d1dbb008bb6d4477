#pragma once

#include "engine/store/output/output_file.h"

#include <optional>

namespace fragscope {

// What an existing file is, for deciding whether it may be replaced.

/// Judges by the file's first bytes. Empty if the file is of no kind that fragscope writes, or cannot be read.
std::optional<FileKind> kindOfFile(const std::filesystem::path& path);
/// "a capture file"
std::string_view describe(FileKind kind);

// For the next two functions, a damaged capture file or one from a newer fragscope counts as a recording, since it may
// be one.

bool holdsARecording(const std::filesystem::path& path);
/// Whether `replacement` lacks all or part of a recording in `old`. With OfAnyCapture, single captures count too.
bool wouldLoseSomething(const std::filesystem::path& old, const std::filesystem::path& replacement, Backup of);

} // namespace fragscope

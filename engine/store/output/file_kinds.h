#pragma once

#include "engine/store/output/output_file.h"

#include <optional>

namespace fragscope {

// What an existing file is, for deciding whether it may be replaced.

/// By how it starts. Nothing if fragscope writes no such file, or it cannot be read.
std::optional<FileKind> kindOfFile(const std::filesystem::path& path);
/// "a capture file"
std::string_view describe(FileKind kind);

// For both, a capture file that is damaged or from a newer fragscope counts as a recording, since it may be one.

bool holdsARecording(const std::filesystem::path& path);
/// Whether `old` holds something of that sort, or a part of it, that `replacement` lacks.
bool wouldLoseSomething(const std::filesystem::path& old, const std::filesystem::path& replacement, Backup of);

} // namespace fragscope

#pragma once

#include "engine/model/capture.h"
#include "engine/model/progress.h"
#include "engine/model/result.h"

#include <filesystem>

namespace fragscope {

/// Writes the captures, of one process or of several, as a .fragscope file. An existing file is replaced only once
/// the new one is whole.
Result<void> saveCaptures(const std::filesystem::path& path, std::span<const TitledCapture> captures,
                          Progress& progress);

/// The bytes of such a file.
Result<std::string> captureFileOf(const CapturePtr& capture);

} // namespace fragscope

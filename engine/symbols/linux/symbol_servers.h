#pragma once

#include "engine/base/result.h"

#include <filesystem>
#include <optional>

namespace fragscope {

// The debuginfod servers in DEBUGINFOD_URLS. No other code can ask them, since the variable is hidden at startup.

/// Fails if the variable is not set, or the client is not installed.
Result<void> requireSymbolServers();

/// Downloads the debug file into the user's cache.
std::optional<std::filesystem::path> fetchDebugFile(const std::string& buildId);

} // namespace fragscope

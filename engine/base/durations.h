#pragma once

#include "engine/base/result.h"
#include "engine/base/timestamp.h"

#include <chrono>

namespace fragscope {

using Duration = std::chrono::milliseconds;

inline Timestamp timeNow() {
    return std::chrono::duration_cast<Duration>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// "500ms", "1.5 s", "10m" or "2h", from a millisecond to a year.
Result<Duration> parseDuration(std::string_view text);

/// To about two digits, in the unit that reads best: "250 ms", "1.5 s", "12 minutes", "3 days".
std::string formatDuration(std::chrono::duration<double> duration);

} // namespace fragscope

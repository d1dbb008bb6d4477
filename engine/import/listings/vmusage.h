#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/model/sample.h"

namespace fragscope {

struct UsageLog {
    /// Never empty. The log gives times to the minute, so they may repeat. It gives no time zone, so UTC is assumed.
    std::vector<Sample> samples;
    std::vector<std::string> warnings;
};

/// Whether `head`, the start of a file, contains a row of a vmUsage log.
bool isUsageLog(std::string head);

/// A row is a date, a time, pairs of a process's name and its virtual size, and then the machine's totals.
Result<UsageLog> readUsageLog(std::string_view name, std::string bytes, Progress& progress);

} // namespace fragscope

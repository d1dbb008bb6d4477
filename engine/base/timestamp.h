#pragma once

#include <cstdint>

namespace fragscope {

/// Milliseconds since the Unix epoch, in UTC.
using Timestamp = std::int64_t;

} // namespace fragscope

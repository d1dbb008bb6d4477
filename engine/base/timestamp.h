#pragma once

#include <cstdint>

namespace fragscope {

/// Milliseconds since 1970 began, in UTC.
using Timestamp = std::int64_t;

} // namespace fragscope

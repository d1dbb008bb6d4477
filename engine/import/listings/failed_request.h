#pragma once

#include "engine/import/reading/lines.h"

namespace fragscope::formats {

/// The size in a runtime's last words about memory that it could not get.
std::optional<Bytes> failedRequestIn(const Line& line);

} // namespace fragscope::formats

#pragma once

#include "engine/import/reading/lines.h"

namespace fragscope::formats {

/// The size of the failed request, if the line is a runtime's out-of-memory message.
std::optional<Bytes> failedRequestIn(const Line& line);

} // namespace fragscope::formats

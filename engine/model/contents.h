#pragma once

#include <cstdint>

namespace fragscope {

/// Whether a file or report includes process data that can be secret. Only the command line counts as such.
enum class Contents : std::uint8_t { LeftOut, Included };

} // namespace fragscope

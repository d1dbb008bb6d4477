#pragma once

#include <cstdint>

namespace fragscope {

/// Whether a file or report gets what can be secret in a process: today, its arguments.
enum class Contents : std::uint8_t { LeftOut, Included };

} // namespace fragscope

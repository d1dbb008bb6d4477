#pragma once

#include <cstdint>

namespace fragscope {

using Pid = std::uint32_t;

} // namespace fragscope

#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The allocations whose path or label holds `text`, ignoring case: whole names first, then by address.
/// Hexadecimal text finds the region at that address, unless it lacks "0x" and some name holds it ("cafe").
std::vector<Range> search(const Capture& capture, std::string_view text);

} // namespace fragscope
